// What a pick may tell of an element's subtree: the text that a person can see, and no secret.
import { bordered } from './compose';
import { type Outer, survey } from './look';
import { exposed, isSecret } from './secrets';
import type { Reading, Run, Sight } from './sight';
import { elementsIn, lineage } from './tree';
import { isRun, type Visit } from './walk';

export const STRUCK = '[secret]';

const bare = (text: string) => text.replace(/[\s-]/g, '');

/** The password and card fields in an element, rendered or not. */
export const secretFields = (el: Element): Element[] => (isSecret(el) ? [el] : elementsIn(el).flatMap(secretFields));

export class Legible {
  /** The rendered text nodes in reading order. A line is the block that one stands in. */
  readonly texts = new Map<Text, Reading & { line: Element; run: Run }>();
  private readonly sight: Sight;
  private readonly visits: Map<Element, Visit>;
  private readonly exposed: Set<Node>;

  constructor(
    private readonly root: Element,
    private readonly known: string[],
    outer: Outer,
  ) {
    const { walk, sight } = survey([root], outer);
    this.sight = sight;
    walk.run();
    this.visits = walk.visits;
    this.exposed = new Set(exposed(known));
    const read = ({ place, children }: Visit, around: Element) => {
      const line = /^(inline|contents)/.test(place.display) && place.el.localName !== 'br' ? around : place.el;
      for (const child of children) {
        if (!isRun(child)) read(child, line);
        else if (child.node && child.style.getPropertyValue('-webkit-text-security') === 'none')
          this.texts.set(child.node, {
            ...(child.text.trim() ? sight.read(child) : { text: ' ', inView: ' ' }),
            line,
            run: child,
          });
      }
    };
    const top = this.visits.get(root);
    if (top) read(top, root);
  }

  rendered(el: Element): boolean {
    return this.visits.has(el);
  }

  /** What can be seen of a stretch of one of the texts. */
  stretch(run: Run, from: number, to: number): Reading {
    if (run.text.trim()) return this.sight.read(run, from, to);
    return from < to ? { text: ' ', inView: ' ' } : { text: '', inView: '' };
  }

  /** What can be seen of a text that the root, a field, holds. */
  value(text: string): Reading {
    const place = this.visits.get(this.root)?.place;
    const verdict = place && this.sight.lettered(place, place.style) ? this.sight.box(place) : 'not rendered';
    return { text: !verdict || verdict === 'away' ? text : '', inView: verdict ? '' : text };
  }

  /** Whether anything of an element can be seen: text in it, or something that it paints. */
  seen(el: Element): boolean {
    const visit = this.visits.get(el);
    if (!visit) return false;
    const verdict = visit.paints || bordered(visit) ? this.sight.box(visit.place) : 'transparent';
    if (!verdict || verdict === 'away') return true;
    return visit.children.some((child) =>
      isRun(child) ? !!child.node && !!this.texts.get(child.node)?.text.trim() : this.seen(child.place.el),
    );
  }

  /** Whether the node shows a secret, or a part of one. */
  shows(node: Node): boolean {
    return this.exposed.has(node) || [...lineage(node)].some((el) => this.exposed.has(el));
  }

  /** Whether a text that is not shown, such as an attribute, has a secret in it. */
  tells(text: string): boolean {
    return this.known.some((secret) => bare(text).includes(bare(secret)));
  }

  holdsSecret(): boolean {
    return this.shows(this.root) || secretFields(this.root).length > 0;
  }
}

// What a pick may tell of an element's subtree: the text that a person can see, and no secret.
import { survey } from './look';
import { exposed, isSecret } from './secrets';
import type { Reading } from './sight';
import { elementsIn, lineage } from './tree';
import { isRun, type Visit } from './walk';

export const STRUCK = '[secret]';

const bare = (text: string) => text.replace(/[\s-]/g, '');

/** A card's month and year are often lists. */
const isSecretField = (el: Element): boolean =>
  isSecret(el) || (el instanceof HTMLSelectElement && /\bcc-/i.test(el.getAttribute('autocomplete') ?? ''));

/** The password and card fields in an element, rendered or not. */
export const secretFields = (el: Element): Element[] =>
  isSecretField(el) ? [el] : elementsIn(el).flatMap(secretFields);

export class Legible {
  /** The rendered text nodes in reading order. A line is the block that one stands in. */
  readonly texts = new Map<Text, Reading & { line: Element }>();
  private readonly visits: Map<Element, Visit>;
  private readonly exposed: Set<Node>;

  constructor(
    private readonly root: Element,
    private readonly known: string[],
  ) {
    const { walk, sight } = survey([root]);
    walk.run();
    this.visits = walk.visits;
    this.exposed = new Set(exposed(known));
    const read = ({ place, children }: Visit, outer: Element) => {
      const line = /^(inline|contents)/.test(place.display) && place.el.localName !== 'br' ? outer : place.el;
      for (const child of children) {
        if (!isRun(child)) read(child, line);
        else if (child.node && child.style.getPropertyValue('-webkit-text-security') === 'none')
          this.texts.set(child.node, { ...(child.text.trim() ? sight.read(child) : { text: ' ', inView: ' ' }), line });
      }
    };
    const top = this.visits.get(root);
    if (top) read(top, root);
  }

  rendered(el: Element): boolean {
    return this.visits.has(el);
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

// Walks the part of the page that a look asks for, and records what is there. Nothing is judged until the walk is
// over, because what covers a text may come after it.
import { labelsOf } from './controls';
import { bisect, boxOf, height, type Rect, rect, textBoxes, viewport } from './geometry';
import { type Place, placeOf } from './place';
import { pseudoBox, type Scene } from './scene';
import type { Run } from './sight';
import { childrenOf, isElement, isText, lineage, parentOf, SILENT } from './tree';
import { escapees } from './watch';

/** A walked element. */
export interface Visit {
  place: Place;
  parent?: Visit;
  children: (Visit | Run)[];
  /** It, or something inside it, paints more than text. */
  paints: boolean;
}

export const isRun = (child: Visit | Run): child is Run => 'boxes' in child;

/** Elements that show something of their own in place of their children. */
const LEAVES = new Set([
  'input',
  'textarea',
  'select',
  'iframe',
  'frame',
  'img',
  'video',
  'audio',
  'canvas',
  'object',
  'embed',
  'progress',
  'meter',
]);

/** The text of a ::before or ::after. Icons and ornaments have no letters or digits, and are left out. */
export function generatedText(content: string): string {
  const shown = /^(?:"(?:[^"\\]|\\.)*"|[^"/])*/.exec(content.replace(/url\("[^"]*"\)/g, ''))?.[0] ?? '';
  const text = [...shown.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, part]) => part).join('');
  return /[\p{L}\p{N}\p{Sc}]/u.test(text) ? text.replace(/\\a ?/g, ' ').replace(/\\(.)/g, '$1') : '';
}

/** Generated content has no box that a script can read. A positioned one is placed by its offsets, any other by its element. */
function generatedBox(place: Place, style: CSSStyleDeclaration): Rect {
  const px = (name: string) => Number.parseFloat(style.getPropertyValue(name)) || 0;
  const { position } = style;
  const placed = position === 'absolute' || position === 'fixed';
  const box = placed ? pseudoBox(position === 'fixed' ? { ...place, anchor: viewport() } : place, style) : place.box;
  const x = px('text-indent') + (placed ? 0 : px('margin-left')) + (position === 'relative' ? px('left') : 0);
  const y = position === 'relative' ? px('top') : 0;
  return rect(box.left + x, box.top + y, box.right + x, box.bottom + y);
}

export class Walk {
  readonly visits = new Map<Element, Visit>();
  /** Subtrees with text that are not rendered, and subtrees skipped because they lie below the bands. */
  readonly unrendered: Element[] = [];
  readonly below: Element[] = [];
  private readonly forced = new Set<Element>();
  private sequence = 0;

  /** Walks `whole` entirely, and of the rest only what reaches into `bands`, which count from top to bottom. */
  constructor(
    private readonly scene: Scene,
    private readonly root: Place,
    private readonly bands: Rect[],
    private readonly whole: Set<Node>,
  ) {
    for (const node of whole) this.force(node);
    const pageTop = root.flow.port.reach.top;
    for (const el of escapees()) {
      const box = boxOf(el);
      if (height(box) ? this.reaches(el, box) || box.bottom < pageTop : el.checkVisibility()) this.force(el);
    }
  }

  private force(node: Node): void {
    for (const el of lineage(node)) {
      if (this.forced.has(el)) return;
      this.forced.add(el);
    }
  }

  private inBands(top: number, bottom: number): boolean {
    return this.bands.some((band) => top < band.bottom && bottom > band.top);
  }

  private reaches(el: Element, box: Rect): boolean {
    // Content may overflow its parent downwards, as floats and full-height wrappers let it.
    return (
      this.inBands(box.top, box.bottom) ||
      (this.bands.some((b) => box.bottom <= b.top) && this.inBands(box.top, box.top + el.scrollHeight))
    );
  }

  run(): Visit | undefined {
    const top = this.visit(document.documentElement, undefined, false);
    // A control in view is named by its label, wherever that is.
    for (const el of [...this.visits.keys()]) for (const label of labelsOf(el)) this.visitAside(label, true);
    return top;
  }

  private visitAside(el: Element, entire: boolean): Visit | undefined {
    const known = this.visits.get(el);
    const parentElement = parentOf(el);
    if (known || !parentElement) return known;
    const parent = this.visitAside(parentElement, false);
    return parent && this.visit(el, parent, entire);
  }

  private visit(el: Element, parent: Visit | undefined, entire: boolean): Visit | undefined {
    const style = getComputedStyle(el);
    if (style.display === 'none') {
      this.unrendered.push(el);
      return undefined;
    }
    const place = placeOf(el, style, parent?.place ?? this.root, this.root, ++this.sequence);
    const visit: Visit = { place, parent, children: [], paints: this.scene.add(place) };
    this.visits.set(el, visit);
    if (!LEAVES.has(el.localName) && style.contentVisibility !== 'hidden') {
      this.visitPseudo(visit, '::before');
      this.visitChildren(
        visit,
        entire || this.whole.has(el) || el.localName === 'a' || el.localName === 'button' || el.localName === 'label',
      );
      this.visitPseudo(visit, '::after');
    }
    if (visit.paints && parent) parent.paints = true;
    return visit;
  }

  private visitPseudo(visit: Visit, name: string): void {
    const { place } = visit;
    if (place.el instanceof SVGElement) return;
    const style = getComputedStyle(place.el, name);
    const { content } = style;
    if (content === 'none' || content === 'normal' || style.display === 'none') return;
    visit.paints = true;
    this.scene.addPseudo(place, style, ++this.sequence);
    const text = generatedText(content);
    if (text) visit.children.push({ place, style, text, boxes: [generatedBox(place, style)], sequence: this.sequence });
  }

  private visitChildren(visit: Visit, entire: boolean): void {
    const { place } = visit;
    const { el, style } = place;
    let nodes = childrenOf(el);
    if (el instanceof HTMLDetailsElement && !el.open)
      nodes = nodes.filter((node) => node.nodeName === 'SUMMARY').slice(0, 1);
    const skip = entire ? undefined : this.farChildren(place, nodes);
    for (const [index, node] of nodes.entries()) {
      const wanted = entire || this.whole.has(node) || this.forced.has(node as Element);
      if (!wanted && skip?.(index)) continue;
      if (isText(node)) {
        const text = node.data;
        const boxes = /\S/.test(text) ? textBoxes(node) : [];
        if (!wanted && boxes.length && !boxes.some((box) => this.inBands(box.top, box.bottom))) continue;
        visit.children.push({ place, style, text, node, boxes, sequence: ++this.sequence });
      } else if (isElement(node) && !SILENT.has(node.localName) && (wanted || this.near(node))) {
        const child = this.visit(node, visit, entire);
        if (child) visit.children.push(child);
      }
    }
  }

  private near(el: Element): boolean {
    const box = boxOf(el);
    // An element with no height of its own may have children anywhere.
    if (!height(box) || this.reaches(el, box)) return true;
    if (this.bands.every((band) => box.top >= band.bottom)) this.below.push(el);
    return false;
  }

  /** Among many stacked children, finds by bisection those that cannot reach the bands, so that they are not measured. */
  private farChildren({ display, style }: Place, nodes: Node[]): ((index: number) => boolean) | undefined {
    const stacked =
      /^(block|table-row-group|flow-root)$/.test(display) &&
      style.columnCount === 'auto' &&
      style.columnWidth === 'auto';
    if (nodes.length < 400 || !stacked) return undefined;
    const topAt = (index: number): number => {
      for (const node of nodes.slice(index, index + 50)) {
        const box = isElement(node) && getComputedStyle(node).position === 'static' ? boxOf(node) : undefined;
        if (box && height(box)) return box.top;
      }
      return Number.NaN;
    };
    let unknown = false;
    const firstBelow = (y: number) =>
      bisect(nodes.length - 50, (index) => {
        const top = topAt(index);
        unknown ||= Number.isNaN(top);
        return top >= y;
      });
    const spans = this.bands.map((band) => [firstBelow(band.top) - 60, firstBelow(band.bottom) + 250] as const);
    return unknown ? undefined : (index) => !spans.some(([from, to]) => index >= from && index <= to);
  }
}

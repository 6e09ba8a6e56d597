/** A rectangle in the frame's client coordinates. A DOMRect is one. */
export interface Rect {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export const EVERYWHERE: Rect = { left: -1e9, top: -1e9, right: 1e9, bottom: 1e9 };

export const rect = (left: number, top: number, right: number, bottom: number): Rect => ({ left, top, right, bottom });

/** Copies a DOMRect, whose fields are slow to read and do not serialise alone. */
export const plain = (r: Rect): Rect => rect(r.left, r.top, r.right, r.bottom);

export const boxOf = (el: Element | Range): Rect => plain(el.getBoundingClientRect());

export const width = (r: Rect): number => r.right - r.left;

export const height = (r: Rect): number => r.bottom - r.top;

export const area = (r: Rect): number => Math.max(0, width(r)) * Math.max(0, height(r));

export const centre = (r: Rect): Point => ({ x: (r.left + r.right) / 2, y: (r.top + r.bottom) / 2 });

export const meet = (a: Rect, b: Rect): Rect =>
  rect(Math.max(a.left, b.left), Math.max(a.top, b.top), Math.min(a.right, b.right), Math.min(a.bottom, b.bottom));

export const inset = (r: Rect, x: number, y: number): Rect => rect(r.left + x, r.top + y, r.right - x, r.bottom - y);

/** Whether r is large enough to show anything. Text for screen readers is commonly left a box of one pixel. */
export const shows = (r: Rect): boolean => width(r) > 1.5 && height(r) > 1.5;

export const contains = (outer: Rect, inner: Rect): boolean =>
  outer.left <= inner.left + 1 &&
  outer.top <= inner.top + 1 &&
  outer.right >= inner.right - 1 &&
  outer.bottom >= inner.bottom - 1;

export const holds = (r: Rect, p: Point): boolean => r.left <= p.x && p.x < r.right && r.top <= p.y && p.y < r.bottom;

export const same = (a: Rect, b: Rect): boolean =>
  Math.abs(a.left - b.left) + Math.abs(a.top - b.top) + Math.abs(a.right - b.right) + Math.abs(a.bottom - b.bottom) <
  0.5;

export const viewport = (): Rect => rect(0, 0, innerWidth, innerHeight);

const range = new Range();

/** The boxes of a text node, or of a stretch of it: one to a line. */
export function textBoxes(node: Text, from = 0, to = node.length): Rect[] {
  range.setStart(node, from);
  range.setEnd(node, to);
  return Array.from(range.getClientRects(), plain);
}

/** The first index in [0, count) at which `reached` holds, given that it holds from there on; else count. */
export function bisect(count: number, reached: (index: number) => boolean): number {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

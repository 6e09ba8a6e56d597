// Finds what a wheel would scroll, and where to turn it.
import { surfacesOf } from './aim';
import { frameOf } from './frames';
import { area, boxOf, centre, height, meet, type Point, type Rect, shows, viewport, width } from './geometry';
import { pageLocked } from './place';
import { nextFrame } from './stillness';
import { closest, elementAt, elementOf, idOf } from './tree';

export interface Scroller {
  /** 0 for the page itself. */
  id: number;
  point: Point;
  /** The length of its window along the axis. */
  size: number;
  /** Set when the scrolling is a child frame's to do. */
  frame?: string;
}

const page = (): Element => document.scrollingElement ?? document.documentElement;

function scrollable(el: Element, vertical: boolean): boolean {
  const room = vertical ? el.scrollHeight - el.clientHeight : el.scrollWidth - el.clientWidth;
  if (el === page()) return room > 1 && !(vertical && pageLocked());
  const style = getComputedStyle(el);
  const propagated = el === document.body && getComputedStyle(document.documentElement).overflow === 'visible';
  return room > 1 && !propagated && /auto|scroll/.test(vertical ? style.overflowY : style.overflowX);
}

const scrollerOf = (el: Element | null, vertical: boolean): Element =>
  (el && closest(el, (e) => scrollable(e, vertical))) || page();

function grid(box: Rect): Point[] {
  const shares = [0.5, 0.25, 0.75, 0.03, 0.97];
  return shares.flatMap((y) => shares.map((x) => ({ x: box.left + x * width(box), y: box.top + y * height(box) })));
}

const windowOf = (el: Element): Rect => (el === page() ? viewport() : meet(boxOf(el), viewport()));

/** The page if it scrolls, else the largest scroller in view, as in an application with a fixed frame. */
function mainScroller(vertical: boolean): Element {
  if (scrollable(page(), vertical) && !document.querySelector(':modal')) return page();
  const found = new Set(grid(viewport()).map(({ x, y }) => scrollerOf(elementAt(x, y), vertical)));
  found.delete(page());
  return [...found].sort((a, b) => area(windowOf(b)) - area(windowOf(a)))[0] ?? page();
}

/** The scroller around an element or at a point, else the main one. */
export function scroller({ id, point, vertical }: { id?: number; point?: Point; vertical: boolean }): Scroller {
  const start = id ? elementOf(id) : point && elementAt(point.x, point.y);
  const el = start ? scrollerOf(start, vertical) : mainScroller(vertical);
  if (!shows(windowOf(el))) el.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const box = windowOf(el);
  // The wheel must not turn over another scroller or a frame, which would take it.
  const takes = ({ x, y }: Point) => {
    const hit = elementAt(x, y);
    return !!hit && !hit.matches('iframe, input[type=number]') && scrollerOf(hit, vertical) === el;
  };
  // A widget that scrolls by script, such as an editor or a map, has no scroller: the wheel goes to the widget.
  const own = start && id && el === page() && !scrollable(el, vertical) ? centre(windowOf(start)) : undefined;
  const middle =
    el === page() && !scrollable(el, vertical) && !point
      ? (start ?? elementAt(innerWidth / 2, innerHeight / 2))
      : start;
  return {
    frame: middle ? frameOf(middle) : undefined,
    id: el === page() ? 0 : idOf(el),
    point: point ?? own ?? grid(box).find(takes) ?? centre(box),
    size: vertical ? height(box) : width(box),
  };
}

/** A scroller's offsets. Given where it was, this waits for it to move, for a few frames, and then to stop. */
export async function offsets({ id, from }: { id: number; from?: Point }): Promise<Point> {
  const read = () => {
    const el = elementOf(id) ?? page();
    return { x: el.scrollLeft, y: el.scrollTop };
  };
  const equal = (a: Point, b: Point) => a.x === b.x && a.y === b.y;
  let now = read();
  for (let frames = 0; from && frames < 60; frames++) {
    await nextFrame();
    const before = now;
    now = read();
    if (equal(now, before) && (!equal(now, from) || frames >= 5)) break;
  }
  return now;
}

/** Scrolls as little as it takes to show an element. */
export async function show(id: number): Promise<void> {
  elementOf(id)?.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  await nextFrame();
}

/** Brings an element to the middle of the view, and returns whether it is there. */
export function reveal(id: number): boolean {
  const el = elementOf(id);
  const target = el && surfacesOf(el).find((surface) => surface.checkVisibility({ visibilityProperty: true }));
  if (!target) return false;
  const block = height(boxOf(target)) > innerHeight ? 'start' : 'center';
  target.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
  const box = meet(boxOf(target), viewport());
  return width(box) >= 0 && height(box) >= 0;
}

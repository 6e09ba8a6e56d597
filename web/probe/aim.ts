// Checks the target of an action, and finds where to press it. In order: it is still there, means the same, is
// enabled, is shown, has stopped moving, and is uncovered at some point of its box.
import { editorBody, isDisabled, isField, listening, roleOf } from './controls';
import { frameOf, ownerOf, placementOf } from './frames';
import { boxOf, centre, height, meet, type Point, plain, type Rect, shows, viewport, width } from './geometry';
import { drift, type Mark } from './identity';
import { animated, nextFrame, stillBy } from './stillness';
import { closest, elementAt, elementOf, elementsIn, focused, idOf, lineage, within } from './tree';
import { disturb } from './watch';

export interface Aim {
  problem?: 'gone' | 'renamed' | 'reused' | 'disabled' | 'hidden' | 'moving' | 'unreachable' | 'inert' | 'covered';
  /** The element in the way. */
  cover?: number;
  /** Uncovered points, best first. */
  points?: Point[];
  scrolled?: boolean;
  /** The target is a native drop-down list. */
  list?: boolean;
}

export interface AimRequest {
  id: number;
  mark: Mark | null;
  /** Also a disabled target, as for a hover. */
  passive?: boolean;
  /** How many points to find: more where outer frames may cover some. */
  points: number;
}

/** How long a target may take to come to rest. */
const PATIENCE_MS = 2500;

/** The elements that take a press for a control: itself, its labels, or the body of the editor that it serves. */
export function surfacesOf(el: Element): Element[] {
  const body = editorBody(el);
  if (body) return [body];
  if (getComputedStyle(el).display === 'contents') return elementsIn(el);
  return isField(el) ? [el, ...(el.labels ?? [])] : [el];
}

/** Whether a press on `hit` is a press on the control, and not on another control inside it. */
export function reaches(hit: Element, el: Element): boolean {
  const surfaces = surfacesOf(el);
  const first = closest(hit, (e) => e === el || surfaces.includes(e) || roleOf(e));
  return (
    !!first && (first === el || surfaces.includes(first) || (!roleOf(el) && !listening.has(el) && within(hit, el)))
  );
}

function shown(surface: Element, el: Element): boolean {
  // A field may be invisible over a drawing of itself, but not with everything around it.
  const faded = surface === el && isField(el) ? (el.parentElement ?? el) : surface;
  const visible =
    surface.checkVisibility({ visibilityProperty: true }) &&
    !closest(faded, (e) => getComputedStyle(e).opacity === '0');
  return visible && boxesOf(surface).length > 0;
}

function boxesOf(surface: Element): Rect[] {
  const own = Array.from(surface.getClientRects(), plain).filter(shows);
  return own.length ? own : elementsIn(surface).flatMap(boxesOf);
}

function* candidates(boxes: Rect[]): Generator<Point> {
  for (const box of boxes) yield centre(box);
  for (const steps of [4, 14]) {
    for (const box of boxes.slice(0, 3)) {
      for (let i = 0; i <= steps; i++) {
        for (let j = 0; j <= steps; j++) {
          yield { x: box.left + 1 + ((width(box) - 2) * i) / steps, y: box.top + 1 + ((height(box) - 2) * j) / steps };
        }
      }
    }
  }
}

/** The part of the viewport that the element's clipping ancestors leave for it. */
function windowOf(el: Element): Rect {
  let open = viewport();
  for (const ancestor of [...lineage(el)].slice(1, -2)) {
    const box = boxOf(ancestor);
    if (getComputedStyle(ancestor).overflow !== 'visible' && shows(meet(box, boxOf(el)))) open = meet(open, box);
  }
  return open;
}

function search(
  points: Iterable<Point>,
  wanted: number,
  accepts: (hit: Element) => boolean,
): { points: Point[]; blocker?: Element } {
  const found: Point[] = [];
  let blocker: Element | undefined;
  for (const point of points) {
    const hit = elementAt(point.x, point.y);
    if (hit && accepts(hit)) found.push(point);
    else blocker ??= hit ?? undefined;
    if (found.length === wanted) break;
  }
  return { points: found, blocker };
}

/** The outermost part of what is in the way, which is what a person would name. */
function obstacle(blocker: Element | undefined, el: Element): Aim {
  if (!blocker) return { problem: 'unreachable' };
  if (within(el, blocker) && !blocker.matches(':modal')) {
    return {
      problem:
        closest(el, (e) => e.hasAttribute('inert')) || getComputedStyle(el).pointerEvents === 'none'
          ? 'inert'
          : 'unreachable',
    };
  }
  const outermost = [...lineage(blocker)].findLast((e) => !within(el, e)) ?? blocker;
  const positioned = closest(blocker, (e) => e === outermost || getComputedStyle(e).position === 'fixed');
  return { problem: 'covered', cover: idOf(positioned ?? outermost) };
}

/** Checks that a ref still means what it meant. */
export function check({ id, mark }: { id: number; mark: Mark | null }): Aim {
  const el = elementOf(id);
  return { problem: el ? drift(el, mark ?? []) : 'gone' };
}

const ALIGNMENTS: ScrollLogicalPosition[] = ['center', 'start', 'end'];

export async function aim(request: AimRequest): Promise<Aim> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let scrolls = 0; ; ) {
    const el = elementOf(request.id);
    const stale = check(request);
    if (!el || stale.problem) return stale;
    if (!request.passive && isDisabled(el)) return { problem: 'disabled' };
    const surfaces = surfacesOf(el).filter((surface) => shown(surface, el));
    const [main] = surfaces;
    if (!main && animated(el) && performance.now() < deadline) {
      await nextFrame();
      continue;
    }
    if (!main) return { problem: 'hidden' };
    if (!(await stillBy(main, deadline))) return { problem: 'moving' };
    if (check(request).problem) continue;

    const boxes = surfaces
      .flatMap((surface) => boxesOf(surface).map((box) => meet(box, windowOf(surface))))
      .filter(shows);
    const { points, blocker } = search(candidates(boxes), request.points, (hit) => reaches(hit, el));
    if (points.length)
      return { points, scrolled: scrolls > 0, list: el instanceof HTMLSelectElement && roleOf(el) === 'combobox' };
    if (blocker && animated(blocker) && performance.now() < deadline) {
      await nextFrame(); // a cover on its way out
      continue;
    }
    const block = ALIGNMENTS[scrolls++];
    if (!block) return { ...obstacle(blocker, el), scrolled: true };
    // A field parked off the page is reached through its label.
    const reachable = surfaces.find((surface) => boxOf(surface).right + scrollX > 0) ?? main;
    disturb();
    reachable.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
  }
}

/** Carries points of a child frame into this one, and keeps those at which nothing covers the frame. */
export async function through({ frame, points }: { frame: string; points: Point[] }): Promise<Aim> {
  const el = ownerOf(frame);
  const deadline = performance.now() + PATIENCE_MS;
  if (!el) return { problem: 'gone' };
  if (!shown(el, el)) return { problem: 'hidden' };
  for (let scrolled = false; ; scrolled = true) {
    if (!(await stillBy(el, deadline))) return { problem: 'moving' };
    const mapped = () => {
      const { x, y, scale } = placementOf(frame, el);
      return points.map((point) => ({ x: x + point.x * scale, y: y + point.y * scale }));
    };
    const found = search(mapped(), points.length, (hit) => hit === el);
    if (found.points.length) return { points: found.points, scrolled };
    if (scrolled) return obstacle(found.blocker, el);
    disturb();
    el.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
    // A frame taller than the view needs more than its middle shown.
    scrollBy({ top: (mapped()[0]?.y ?? 0) - innerHeight / 2, behavior: 'instant' });
  }
}

/** The child frame at a point, with the point in its coordinates; or the one with the focus, if there is no point. */
export function frameAt({ point }: { point?: Point }): { frame?: string; point?: Point } {
  const el = point ? elementAt(point.x, point.y) : focused();
  const frame = el && frameOf(el);
  if (!frame) return {};
  const { x, y, scale } = placementOf(frame, el);
  return { frame, point: point && { x: (point.x - x) / scale, y: (point.y - y) / scale } };
}

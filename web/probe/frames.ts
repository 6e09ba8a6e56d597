// Where child frames stand in this one. Each frame has a probe of its own, and Cohelm joins what they see.
import type { Colour } from './colour';
import { area, boxOf, centre, meet, type Point, type Rect, rect, width } from './geometry';
import { type Place, Rank } from './place';
import type { Scene } from './scene';

const owners = new Map<string, Element>();

/** Records the element that holds a frame. */
export function addFrame(id: string, el: Element): void {
  owners.set(id, el);
}

export function ownerOf(id: string): Element | undefined {
  for (const [key, el] of owners) if (!el.isConnected) owners.delete(key);
  return owners.get(id);
}

export const frameOf = (el: Element): string | undefined => [...owners].find(([, owner]) => owner === el)?.[0];

/** Maps a child's coordinates to this frame's: multiply by `scale`, then add `x` and `y`. */
export interface Placement extends Point {
  id: string;
  scale: number;
  width: number;
  height: number;
}

export interface FrameView extends Placement {
  /** What shows of the child, and the solid boxes over it, in its own coordinates. */
  view: Rect;
  overlays: Rect[];
  /** The same for good: what no scrolling of this frame changes. */
  clip: Rect;
  covers: Rect[];
}

export function placementOf(id: string, el: Element): Placement {
  const box = boxOf(el);
  const style = getComputedStyle(el);
  const scale =
    el instanceof HTMLElement && el.offsetWidth ? Math.round((1000 * width(box)) / el.offsetWidth) / 1000 : 1;
  return {
    id,
    scale,
    width: el.clientWidth,
    height: el.clientHeight,
    x: box.left + (el.clientLeft + Number.parseFloat(style.paddingLeft)) * scale,
    y: box.top + (el.clientTop + Number.parseFloat(style.paddingTop)) * scale,
  };
}

export const placements = (): Placement[] =>
  [...owners].filter(([, el]) => area(boxOf(el))).map(([id, el]) => placementOf(id, el));

export function frameView(place: Place, scene: Scene): (FrameView & { backdrop: Colour | null }) | undefined {
  const id = frameOf(place.el);
  if (!id) return undefined;
  const at = placementOf(id, place.el);
  const local = (r: Rect) =>
    rect(
      (r.left - at.x) / at.scale,
      (r.top - at.y) / at.scale,
      (r.right - at.x) / at.scale,
      (r.bottom - at.y) / at.scale,
    );
  const { clip, port } = place.own;
  const { now, always } = scene.covers(place.box, port, place.order, place.el);
  return {
    ...at,
    clip: local(meet(meet(place.box, clip), port.reach)),
    covers: always.map(local),
    view: local(meet(meet(place.box, clip), port.view)),
    overlays: now.map(local),
    backdrop: scene.behind(centre(place.box), port, [...place.order, Rank.block / 2]),
  };
}

// Where an element stands: what clips it, what scrolls it, how far it has faded, and when it is painted.
import { blurOf, legacyClip, pathClip, transmission } from './clipping';
import { boxOf, EVERYWHERE, height, meet, type Rect, rect, shows, viewport, width } from './geometry';

/** A window onto content that may scroll: the viewport, the document, or an inner scroller. */
export interface Port {
  parent?: Port;
  /** The window, within its parent. */
  box: Rect;
  /** What scrolling can bring into the window. */
  reach: Rect;
  /** How far the content can be scrolled towards each side. */
  travel: Rect;
  /** The part of the window that is on screen now. */
  view: Rect;
}

/** The clip and port that a box inherits from its containing block. */
export interface Holder {
  clip: Rect;
  port: Port;
}

/** A place in the painting order: (rank, sequence) pairs from the root, compared left to right. */
export type Order = readonly number[];

/** The ranks of CSS painting steps. They lie between z-index -1 and 1, which rank as themselves. */
export const Rank = { block: 0.1, float: 0.2, inline: 0.3, positioned: 0.4, topLayer: 1e12 } as const;

export interface Place {
  el: Element;
  style: CSSStyleDeclaration;
  display: string;
  position: string;
  box: Rect;
  /** The box from which its absolute descendants are placed. */
  anchor: Rect;
  /** What holds the element's own box, and what holds its in-flow, absolute and fixed descendants. */
  own: Holder;
  flow: Holder;
  absolute: Holder;
  fixed: Holder;
  opacity: number;
  blur: number;
  /** Rotated or cut to a shape, so that its box overstates what it paints. */
  shaped: boolean;
  /** Filtered or blended, so that its computed colours are not those on screen. */
  tinted: boolean;
  /** Inside an element whose background is painted through its text. */
  stencilled: boolean;
  scrolls: boolean;
  /** The order of its background, the layer of its content, and the stacking context of its descendants. */
  order: Order;
  layer: Order;
  context: Order;
}

const STILL = rect(0, 0, 0, 0);

export function compareOrder(a: Order, b: Order): number {
  for (let i = 0; i < a.length && i < b.length; i++) if (a[i] !== b[i]) return (a[i] ?? 0) - (b[i] ?? 0);
  return a.length - b.length;
}

function scrollPort(el: Element, box: Rect, holder: Holder, alongX: boolean, alongY: boolean): Port {
  const { direction, flexDirection, writingMode } = getComputedStyle(
    el === document.scrollingElement ? (document.body ?? el) : el,
  );
  // Scroll offsets are negative where content starts at the far side.
  const span = (offset: number, room: number, reversed: boolean): [number, number] =>
    offset < 0 || (reversed && offset === 0) ? [room + offset, -offset] : [offset, room - offset];
  const fromRight = direction === 'rtl' || writingMode === 'vertical-rl' || flexDirection === 'row-reverse';
  const fromBottom = flexDirection === 'column-reverse' && el !== document.scrollingElement;
  const [left, right] = alongX ? span(el.scrollLeft, el.scrollWidth - el.clientWidth, fromRight) : [0, 0];
  const [top, bottom] = alongY ? span(el.scrollTop, el.scrollHeight - el.clientHeight, fromBottom) : [0, 0];
  const open = meet(meet(box, holder.clip), holder.port.reach);
  return {
    parent: holder.port,
    box: open,
    reach: shows(open) ? rect(open.left - left, open.top - top, open.right + right, open.bottom + bottom) : STILL,
    travel: rect(left, top, right, bottom),
    view: meet(open, holder.port.view),
  };
}

/** The element whose overflow the viewport takes over. */
function overflowSource(): Element {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === 'visible' ? (document.body ?? root) : root;
}

const locks = (overflow: string) => overflow === 'hidden' || overflow === 'clip';

/** Whether the page has turned off vertical scrolling, as many do behind a dialog. */
export const pageLocked = (): boolean => locks(getComputedStyle(overflowSource()).overflowY);

/** The place above the root element. `view` is the part of this frame that shows on screen, and `clip` the part that ever can. */
export function rootPlace(view: Rect, clip: Rect): Place {
  const el = document.documentElement;
  const box = viewport();
  const fixed = { clip: EVERYWHERE, port: { box, reach: meet(box, clip), travel: STILL, view: meet(box, view) } };
  const { overflowX, overflowY } = getComputedStyle(overflowSource());
  const flow = {
    clip: EVERYWHERE,
    port: scrollPort(document.scrollingElement ?? el, box, fixed, !locks(overflowX), !locks(overflowY)),
  };
  return {
    ...{
      el,
      style: getComputedStyle(el),
      display: 'block',
      position: 'static',
      box,
      anchor: rect(-scrollX, -scrollY, box.right - scrollX, box.bottom - scrollY),
    },
    ...{ own: flow, flow, absolute: flow, fixed, opacity: 1, blur: 0 },
    ...{ shaped: false, tinted: false, stencilled: false, scrolls: false, order: [], layer: [], context: [] },
  };
}

/** Works out an element's place from its parent's. `sequence` is its position in tree order. */
export function placeOf(el: Element, style: CSSStyleDeclaration, parent: Place, root: Place, sequence: number): Place {
  const { display } = style;
  if (display === 'contents') return { ...parent, el, style, own: parent.flow, position: 'static', scrolls: false };
  const box = boxOf(el);
  const { position, filter, clipPath, maskImage, transform, rotate, mixBlendMode } = style;
  const outOfFlow = position === 'absolute' || position === 'fixed';
  const topLayer = outOfFlow && el.matches(':modal, :popover-open');
  const above = topLayer ? root : parent;

  let own = position === 'fixed' ? above.fixed : position === 'absolute' ? above.absolute : above.flow;
  if (position === 'sticky')
    own = { clip: own.clip, port: { ...own.port, parent: own.port, box: EVERYWHERE, travel: STILL } };
  let shape = clipPath === 'none' ? EVERYWHERE : pathClip(clipPath, box);
  if (outOfFlow) shape = meet(shape, legacyClip(style.getPropertyValue('clip'), box));
  if (position === 'absolute' && parkedAside(box, own.port, root)) shape = STILL;
  const cutToShape = (holder: Holder) =>
    shape === EVERYWHERE ? holder : { clip: meet(holder.clip, shape), port: holder.port };
  own = cutToShape(own);

  const contained = /paint|strict|content/.test(style.contain);
  const flow = display === 'inline' && !(el instanceof SVGSVGElement) ? own : inside(el, style, box, own, contained);
  const transformed = transform !== 'none' || rotate !== 'none' || style.translate !== 'none' || style.scale !== 'none';
  const holdsFixed = transformed || contained || filter !== 'none' || (outOfFlow && style.backdropFilter !== 'none');
  const turnedAway =
    transform.startsWith('matrix3d') && style.backfaceVisibility === 'hidden' && new DOMMatrix(transform).m33 < 0;
  const opacity =
    turnedAway && !parent.style.transform.startsWith('matrix3d')
      ? 0
      : Number(style.opacity) * transmission(filter, maskImage);

  const item = /flex|grid/.test(parent.display);
  const z = position !== 'static' || item ? Number.parseInt(style.zIndex, 10) : Number.NaN;
  const effects = opacity < 1 || clipPath !== 'none' || maskImage !== 'none' || mixBlendMode !== 'normal';
  const stacks =
    !Number.isNaN(z) ||
    holdsFixed ||
    effects ||
    position === 'fixed' ||
    position === 'sticky' ||
    style.isolation === 'isolate';
  let order: Order;
  let layer: Order | undefined;
  if (topLayer) layer = order = [Rank.topLayer, sequence];
  else if (stacks || position !== 'static') layer = order = [...parent.context, z || Rank.positioned, sequence];
  else if (item || display.startsWith('inline-')) layer = order = [...parent.layer, Rank.inline, sequence];
  else if (display === 'inline' || el instanceof HTMLImageElement) order = [...parent.layer, Rank.inline, sequence];
  else if (style.cssFloat !== 'none') layer = order = [...parent.layer, Rank.float, sequence];
  else order = [...parent.layer, Rank.block, sequence];

  return {
    el,
    style,
    display,
    position,
    box,
    anchor: holdsFixed || position !== 'static' ? box : above.anchor,
    own,
    flow,
    absolute: holdsFixed || position !== 'static' ? flow : cutToShape(above.absolute),
    fixed: holdsFixed ? flow : cutToShape(above.fixed),
    opacity: above.opacity * opacity,
    blur: above.blur + blurOf(filter),
    shaped: above.shaped || clipPath !== 'none' || maskImage !== 'none' || rotate !== 'none' || tilted(transform),
    tinted:
      above.tinted ||
      mixBlendMode !== 'normal' ||
      /invert(?!\(0\))|(brightness|contrast)(?!\(1\))|shadow|url/.test(filter),
    stencilled: above.stencilled,
    scrolls: flow.port !== own.port,
    order,
    layer: layer ?? parent.layer,
    context: stacks || topLayer ? order : parent.context,
  };
}

const tilted = (transform: string) => transform !== 'none' && !/^matrix\([^,]+, 0, 0,/.test(transform);

/** A box thousands of pixels to the side does widen the page, but nobody scrolls there to read it. */
function parkedAside(box: Rect, port: Port, root: Place): boolean {
  return port === root.flow.port && box.left > Math.max(innerWidth, document.body?.offsetWidth ?? 0) + 2000;
}

function inside(el: Element, style: CSSStyleDeclaration, box: Rect, own: Holder, contained: boolean): Holder {
  const { overflowX, overflowY } = style;
  if (overflowX === 'visible' && overflowY === 'visible' && !contained) return own;
  if (el === document.documentElement || el === overflowSource()) return own;
  const scrollable = (overflow: string) => overflow === 'auto' || overflow === 'scroll';
  const alongX = scrollable(overflowX) && el.scrollWidth > el.clientWidth + 1;
  const alongY = scrollable(overflowY) && el.scrollHeight > el.clientHeight + 1;
  if ((alongX || alongY) && width(box) > 4 && height(box) > 4) {
    return { clip: EVERYWHERE, port: scrollPort(el, box, own, alongX, alongY) };
  }
  const x = overflowX === 'visible' && !contained ? EVERYWHERE : box;
  const y = overflowY === 'visible' && !contained ? EVERYWHERE : box;
  return { clip: meet(own.clip, rect(x.left, y.top, x.right, y.bottom)), port: own.port };
}

// The painted boxes of a page, for asking what lies over and under a spot. This is geometry, not hit testing, which
// works only on screen and passes through whatever ignores the pointer.
import { alike, average, CLEAR, type Colour, colour, coloursIn, faded, over } from './colour';
import { height, holds, inset, meet, type Point, plain, type Rect, rect, shows, viewport, width } from './geometry';
import { compareOrder, type Holder, type Order, type Place, type Port, Rank } from './place';
import { within } from './tree';

interface Paint {
  el: Element;
  box: Rect;
  port: Port;
  order: Order;
  /** Its one colour, or null for a picture. */
  colour: Colour | null;
  /** The part that hides what is under it. Only asked of boxes that lie over something. */
  solid(): Rect | undefined;
}

const BAND = 256;
const OPAQUE = 0.93;
const SHAPES = 'path, circle, ellipse, polygon, polyline, line, image, use';
const PICTURES = new Set(['img', 'canvas', 'video', 'iframe', 'embed', 'object', 'svg', 'image']);

/** The colour of a background, null where it varies, and whether it is opaque. */
function background(style: CSSStyleDeclaration): [Colour | null, boolean] {
  const base = colour(style.backgroundColor);
  const image = style.backgroundImage;
  if (image === 'none') return [base, base[3] >= OPAQUE];
  const stops = image.includes('url(') || style.backgroundSize !== 'auto' ? [] : coloursIn(image);
  const first = stops[0];
  const opaque = !!first && stops.every((stop) => stop[3] >= OPAQUE);
  return [opaque && stops.every((stop) => alike(stop, first)) ? first : null, opaque || base[3] >= OPAQUE];
}

function opaquePicture(el: Element): boolean {
  if (el instanceof HTMLVideoElement) return el.readyState > 1;
  if (el instanceof HTMLImageElement && /contain|none|scale-down/.test(getComputedStyle(el).objectFit)) return false;
  if (!(el instanceof HTMLImageElement || el instanceof HTMLCanvasElement)) return false;
  const mean = average(el);
  return mean
    ? mean[3] > 0.98
    : el instanceof HTMLImageElement && el.naturalWidth > 0 && /\.jpe?g\b/i.test(el.currentSrc);
}

export class Scene {
  private readonly bands = new Map<number, Paint[]>();
  private readonly tall: Paint[] = [];

  /** `backdrop` is what shows through a page with no background; null when that is a picture. */
  constructor(private readonly backdrop: Colour | null) {}

  /** Records a solid box of an outer frame, which lies over everything in this one. */
  addCover(box: Rect, holder: Holder): void {
    this.insert(document.documentElement, box, holder, [2 * Rank.topLayer], null, (whole) => whole);
  }

  /** Records what an element paints. Returns whether that is anything. */
  add(place: Place): boolean {
    const { el, style } = place;
    if (place.opacity === 0 || style.display === 'contents') return false;
    if (place.order[0] === Rank.topLayer && place.order.length === 2 && el.matches(':modal')) {
      this.addBackground(place, getComputedStyle(el, '::backdrop'), [viewport()], place.fixed, [
        Rank.topLayer,
        (place.order[1] ?? 0) - 0.5,
      ]);
    }
    const fills = style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.backgroundImage !== 'none';
    if (el instanceof SVGRectElement && style.visibility === 'visible' && style.fill !== 'none') {
      const fill =
        style.fill.startsWith('url') || place.shaped
          ? null
          : faded(colour(style.fill), Number(style.fillOpacity) * place.opacity);
      this.insert(el, place.box, place.own, place.order, fill, (box) =>
        (fill?.[3] ?? 0) >= OPAQUE && !place.tinted ? box : undefined,
      );
      return true;
    }
    // A drawing of nothing but text is modelled like the rest of the page, and a thick border can have text on it.
    const lettering = el instanceof SVGSVGElement && el.querySelector('text') && !el.querySelector(SHAPES);
    const picture = (PICTURES.has(el.localName) && !lettering) || el.clientTop >= 12;
    if ((!fills && !picture) || style.visibility !== 'visible') return false;
    if (fills && style.backgroundClip.includes('text')) {
      place.stencilled = true;
    } else if (fills && paintsCanvas(el)) {
      this.addBackground(place, style, [viewport()], place.fixed, []);
    } else if (fills) {
      const boxes = place.display === 'inline' ? Array.from(el.getClientRects(), plain) : [place.box];
      this.addBackground(place, style, boxes, place.own, place.order);
    }
    if (picture) {
      let opaque: boolean | undefined;
      this.insert(el, place.box, place.own, [...place.order, Rank.block], null, (box) => {
        opaque ??= place.opacity >= OPAQUE && !place.shaped && !place.tinted && opaquePicture(el);
        return opaque ? rounded(box, style) : undefined;
      });
    }
    return true;
  }

  /** Records a ::before or ::after that is laid over or under its element. */
  addPseudo(place: Place, style: CSSStyleDeclaration, sequence: number): void {
    if (style.position !== 'absolute' || style.visibility !== 'visible') return;
    const order = [...place.context, Number.parseInt(style.zIndex, 10) || Rank.positioned, sequence];
    const pseudo = {
      ...place,
      opacity: place.opacity * Number(style.opacity),
      shaped:
        place.shaped ||
        [style.transform, style.scale, style.translate, style.clipPath, style.maskImage].some((v) => v !== 'none'),
      tinted: place.tinted || style.mixBlendMode !== 'normal',
    };
    if (style.backgroundClip.includes('text') || pseudo.shaped) return;
    this.addBackground(pseudo, style, [pseudoBox(place, style)], place.absolute, order);
  }

  private addBackground(place: Place, style: CSSStyleDeclaration, boxes: Rect[], holder: Holder, order: Order): void {
    const [fill, opaque] = background(style);
    if (fill?.[3] === 0) return;
    const hides =
      opaque && style.backgroundClip !== 'content-box' && place.opacity >= OPAQUE && !place.shaped && !place.tinted;
    for (const box of boxes) {
      this.insert(place.el, box, holder, order, fill && faded(fill, place.opacity), (r) =>
        hides ? rounded(r, style) : undefined,
      );
    }
  }

  private insert(
    el: Element,
    whole: Rect,
    holder: Holder,
    order: Order,
    fill: Colour | null,
    solid: (box: Rect) => Rect | undefined,
  ): void {
    const box = meet(whole, holder.clip);
    if (!shows(box)) return;
    const paint = { el, box, port: holder.port, order, colour: fill, solid: () => solid(box) };
    // What does not scroll with the page can come to lie over any band.
    if (height(box) > 8 * BAND || !holder.port.parent) {
      this.tall.push(paint);
      return;
    }
    for (let band = Math.floor(box.top / BAND); band <= Math.floor(box.bottom / BAND); band++) {
      const list = this.bands.get(band);
      if (list) list.push(paint);
      else this.bands.set(band, [paint]);
    }
  }

  private near(box: Rect): Paint[] {
    const found = [...this.tall];
    const last = Math.min(Math.floor(box.bottom / BAND), Math.floor(box.top / BAND) + 64);
    for (let band = Math.floor(box.top / BAND); band <= last; band++) found.push(...(this.bands.get(band) ?? []));
    return found;
  }

  /**
   * The solid boxes painted over a box. `always` are those that no scrolling moves away from it, such as a box
   * beside it in the page; `now` also has those that happen to lie over it, such as a fixed header.
   * The content of `owner` does not count.
   */
  covers(box: Rect, port: Port, order: Order, owner?: Element): { always: Rect[]; now: Rect[] } {
    const always: Rect[] = [];
    const now: Rect[] = [];
    for (const paint of this.near(box)) {
      const range = sweep(box, port, paint.port);
      const overlaps = shows(meet(paint.box, box));
      if (!(overlaps || (range && shows(meet(paint.box, range)))) || compareOrder(paint.order, order) <= 0) continue;
      const solid = paint.solid();
      if (!solid || (owner && within(paint.el, owner))) continue;
      if (paint.port === port) always.push(solid);
      else if (range && fills(solid, range)) always.push(box);
      else if (overlaps) now.push(meet(solid, paint.port.view));
    }
    return { always, now: [...always, ...now] };
  }

  /** The elements that paint a solid box over an element. */
  coverers({ el, box, order }: Place): Element[] {
    const hides = (paint: Paint) =>
      shows(meet(paint.box, box)) && compareOrder(paint.order, order) > 0 && paint.solid();
    return this.near(box)
      .filter((paint) => hides(paint) && !within(paint.el, el))
      .map((paint) => paint.el);
  }

  /** The colour behind a point, or null where it is a picture. */
  behind(point: Point, port: Port, order: Order): Colour | null {
    const layers: Paint[] = [];
    for (let [p, at]: [Port | undefined, Point] = [port, point]; p; p = p.parent) {
      for (const paint of this.near(rect(at.x, at.y, at.x, at.y))) {
        const here = paint.port === p || (p === port && !encloses(paint.port, port) && holds(paint.port.view, at));
        if (here && holds(paint.box, at) && compareOrder(paint.order, order) < 0) layers.push(paint);
      }
      at = clamp(at, p.box); // where it will be once scrolled to
    }
    let result = this.backdrop;
    for (const { colour: top } of layers.sort((a, b) => compareOrder(a.order, b.order))) {
      result = top && (result || top[3] >= OPAQUE) ? over(top, result ?? CLEAR) : null;
    }
    return result;
  }
}

/** The box of an absolutely positioned ::before or ::after, before any transform. */
export function pseudoBox({ anchor }: Place, style: CSSStyleDeclaration): Rect {
  const px = (name: string) => Number.parseFloat(style.getPropertyValue(name)) || 0;
  const [left, top] = [anchor.left + px('left') + px('margin-left'), anchor.top + px('top') + px('margin-top')];
  return rect(left, top, left + px('width'), top + px('height'));
}

function paintsCanvas(el: Element): boolean {
  if (el !== document.body) return el === document.documentElement;
  const root = getComputedStyle(document.documentElement);
  return colour(root.backgroundColor)[3] === 0 && root.backgroundImage === 'none';
}

function rounded(box: Rect, style: CSSStyleDeclaration): Rect {
  const css = style.borderTopLeftRadius;
  const radius = css.endsWith('%') ? Number.POSITIVE_INFINITY : Number.parseFloat(css) || 0;
  const corner = 0.3 * Math.min(radius, width(box) / 2, height(box) / 2);
  return inset(box, corner, corner);
}

/** Whether a cover leaves too little of a range to read anything in. */
const fills = (cover: Rect, range: Rect): boolean =>
  cover.left <= range.left + 4 &&
  cover.top <= range.top + 6 &&
  cover.right >= range.right - 20 &&
  cover.bottom >= range.bottom - 6;

const clamp = (p: Point, r: Rect): Point => ({
  x: Math.max(r.left, Math.min(r.right - 1, p.x)),
  y: Math.max(r.top, Math.min(r.bottom - 1, p.y)),
});

function encloses(outer: Port, inner: Port | undefined): boolean {
  return !!inner && (inner === outer || encloses(outer, inner.parent));
}

/** Every position within an outer port that scrolling can give a box. */
function sweep(box: Rect, port: Port | undefined, outer: Port): Rect | undefined {
  if (!port) return undefined;
  if (port === outer) return box;
  const { left, top, right, bottom } = port.travel;
  return sweep(
    meet(rect(box.left - right, box.top - bottom, box.right + left, box.bottom + top), port.box),
    port.parent,
    outer,
  );
}

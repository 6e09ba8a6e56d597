// Judges whether a person can see a box or a run of text.
import { alike, type Colour, colour, coloursIn, faded, over } from './colour';
import {
  area,
  bisect,
  contains,
  height,
  holds,
  inset,
  meet,
  type Point,
  type Rect,
  shows,
  textBoxes,
  width,
} from './geometry';
import { type Holder, type Order, type Place, Rank } from './place';
import type { Scene } from './scene';
import { lineage } from './tree';

/** Why something is not shown. `away` is only out of view for now; the others are withheld in every scope. */
export type Unseen =
  | 'away'
  | 'not rendered'
  | 'visibility is hidden'
  | 'transparent'
  | 'too small'
  | 'blurred'
  | 'clipped'
  | 'off the page'
  | 'covered'
  | 'the colour of its background';

/** A text node, or the generated content of a ::before or ::after. */
export interface Run {
  place: Place;
  style: CSSStyleDeclaration;
  text: string;
  node?: Text;
  boxes: Rect[];
  sequence: number;
}

/** What can be seen of a run: `text` somewhere on the page, `inView` on screen now. */
export interface Reading {
  text: string;
  inView: string;
  withheld?: Unseen;
}

const FAINT = 0.07;
const SMALLEST_FONT = 4;
/** A run up to this long is kept whole when the edge of the view cuts it, so that a small scroll is no change. */
const WHOLE = 400;
/** The longest run that is judged word by word. */
const BY_WORD = 6000;

function samples(box: Rect): Point[] {
  const r = inset(box, Math.min(2, width(box) / 4), height(box) * 0.35);
  const xs = [0, 0.25, 0.5, 0.75, 1].map((share) => r.left + share * width(r));
  return xs.flatMap((x) => [r.top, r.bottom].map((y) => ({ x, y })));
}

const hides = (covers: Rect[], box: Rect): boolean =>
  covers.length > 0 && samples(box).every((point) => covers.some((cover) => holds(cover, point)));

/** The least room, in square pixels, in which a letter can be made out. One of the smallest font has about twice that. */
const SMALLEST_LETTER = 5;

function squashed(text: string, boxes: Rect[]): boolean {
  const fits = boxes.reduce((room, box) => room + area(box), 0) / SMALLEST_LETTER;
  return fits < text.length && fits < (text.match(/[\p{L}\p{N}]/gu)?.length ?? 0);
}

export class Sight {
  /** `overlays` are solid boxes of outer frames that lie over this one. */
  constructor(
    readonly scene: Scene,
    private readonly overlays: Rect[],
  ) {}

  /** Judges an element's own box. */
  box(place: Place): Unseen | undefined {
    if (place.style.visibility !== 'visible') return 'visibility is hidden';
    if (place.opacity < FAINT) return 'transparent';
    return this.position(place);
  }

  /** Judges where an element's box lies, whatever it paints. */
  position(place: Place): Unseen | undefined {
    if (!shows(place.box)) return 'too small';
    return this.spot(place.box, place.own, place.order, place);
  }

  private spot(whole: Rect, { clip, port }: Holder, order: Order, owner?: Place): Unseen | undefined {
    const clipped = meet(whole, clip);
    const box = meet(clipped, port.reach);
    const sliver = (r: Rect) => !shows(r) || (!owner && height(r) < 0.3 * height(whole));
    if (sliver(clipped)) return 'clipped';
    if (sliver(box)) return 'off the page';
    const { always, now } = this.scene.covers(box, port, order, owner?.el);
    if (hides(always, box)) return 'covered';
    const visible = meet(box, port.view);
    return sliver(visible) || hides([...now, ...this.overlays], visible) ? 'away' : undefined;
  }

  /** Judges the style in which a run is written. */
  ink({ place, style, text, node, boxes, sequence }: Run): Unseen | undefined {
    if (style.visibility !== 'visible') return 'visibility is hidden';
    const opacity = style === place.style ? place.opacity : place.opacity * Number(style.opacity);
    if (opacity < FAINT) return 'transparent';
    const size = Number.parseFloat(style.fontSize);
    const svg = place.el instanceof SVGElement; // scaled by its viewBox, so only its boxes tell
    if (
      (size < SMALLEST_FONT && !svg && !boxes.some((box) => height(box) >= 2 * SMALLEST_FONT && size > 1)) ||
      !boxes.some((box) => height(box) >= SMALLEST_FONT && width(box) >= 1) ||
      (node && squashed(text, boxes))
    )
      return 'too small';
    if (place.blur > size / 4) return 'blurred';
    const stencil =
      style.backgroundClip === 'text' && style.backgroundImage === 'none' ? [colour(style.backgroundColor)] : [];
    if (place.stencilled && !stencil.length) return undefined;
    const inks = [...inksOf(style, svg), ...stencil].map((c) => faded(c, opacity));
    if (inks.every((c) => c[3] < FAINT)) return 'transparent';
    if (style.mixBlendMode === 'multiply' && inks.every((c) => alike(c, [255, 255, 255, 1]))) return 'transparent';
    const backed = style !== place.style && (style.backgroundImage !== 'none' || colour(style.backgroundColor)[3] > 0);
    if (place.tinted || backed) return undefined;
    const order = [...place.layer, Rank.inline, sequence];
    const blends = (box: Rect) =>
      [0.5, 0.1, 0.9].every((share) => {
        const point = { x: box.left + share * width(box), y: (box.top + box.bottom) / 2 };
        const behind = this.scene.behind(point, place.flow.port, order);
        return behind && inks.every((c) => alike(over(c, behind), behind));
      });
    return boxes.slice(0, 20).every(blends) && !paintedOtherwise(place.el) ? 'the colour of its background' : undefined;
  }

  /** Whether a field's own text, written in a style, can be read where its box can be seen. */
  lettered(place: Place, style: CSSStyleDeclaration): boolean {
    const unseen = this.ink({ place, style, text: '', boxes: [place.box], sequence: Number.POSITIVE_INFINITY });
    return !unseen && Number.parseFloat(style.textIndent) > -width(place.box);
  }

  /** Reads a run, or the stretch of it between two offsets, leaving out the words that are clipped or covered. */
  read(run: Run, from = 0, to = run.text.length): Reading {
    const { place, node, text, boxes } = run;
    const withheld = boxes.length ? this.ink(run) : 'not rendered';
    if (withheld) return { text: '', inView: '', withheld };
    const { clip, port } = place.flow;
    const order = [...place.layer, Rank.inline, run.sequence];
    const bounds = meet(clip, port.reach);
    const judge = (lines: Rect[]) => best(lines.filter(area).map((line) => this.spot(line, place.flow, order)));
    const verdict = judge(boxes);
    if (verdict && verdict !== 'away') return { text: '', inView: '', withheld: verdict };
    if (node && text.length > BY_WORD)
      return { text: slice(node, bounds, from, to), inView: slice(node, meet(bounds, port.view), from, to) };
    const intact = (line: Rect) =>
      contains(bounds, inset(line, 0, 0.3 * height(line))) &&
      (text.length <= WHOLE || verdict === 'away' || contains(port.view, line)) &&
      !this.scene.covers(line, port, order).always.length;
    if (!node || boxes.every(intact))
      return { text: text.slice(from, to), inView: verdict ? '' : text.slice(from, to) };

    const reading: Reading = { text: '', inView: '' };
    for (const { 0: word, index } of text.matchAll(/\s+|[^\s\u2e80-\ud7ff]+|./gsu)) {
      const part = word.slice(Math.max(0, from - index), Math.max(0, to - index));
      if (!part) continue;
      const lines = word.trim() ? textBoxes(node, index, index + word.length) : [];
      const seen = lines.some(area) ? judge(lines) : undefined;
      const lost = seen && seen !== 'away';
      if (lost) reading.withheld = seen;
      const shown = lost ? (reading.text.trimEnd().endsWith('…') ? '' : '…') : part;
      reading.text += shown;
      if (!verdict && (seen !== 'away' || text.length <= WHOLE)) reading.inView += shown;
    }
    return reading;
  }
}

/** The verdict on the most visible of several lines. */
function best(verdicts: (Unseen | undefined)[]): Unseen | undefined {
  if (verdicts.includes(undefined)) return undefined;
  return verdicts.includes('away') ? 'away' : (verdicts[0] ?? 'too small');
}

function inksOf(style: CSSStyleDeclaration, svg: boolean): Colour[] {
  if (svg) {
    const paint = (css: string, opacity: string) =>
      css === 'none' ? [] : [faded(css.startsWith('url') ? [0, 0, 0, 1] : colour(css), Number(opacity))];
    return [...paint(style.fill, style.fillOpacity), ...paint(style.stroke, style.strokeOpacity)];
  }
  const inks = [colour(style.webkitTextFillColor)];
  if (style.textShadow !== 'none') inks.push(...coloursIn(style.textShadow));
  if (style.webkitTextStrokeWidth !== '0px') inks.push(colour(style.webkitTextStrokeColor));
  return inks;
}

/** Whether something that the scene does not model may lie behind the element's text. In doubt, text is kept. */
function paintedOtherwise(el: Element): boolean {
  for (const ancestor of lineage(el)) {
    const style = getComputedStyle(ancestor);
    if (getComputedStyle(ancestor, '::first-line').color !== style.color) return true;
    if (/inset/.test(style.boxShadow) || style.borderImageSource !== 'none' || style.backdropFilter !== 'none')
      return true;
    for (const name of ['::before', '::after']) {
      const pseudo = getComputedStyle(ancestor, name);
      const modelled = pseudo.position === 'absolute' && pseudo.transform === 'none' && style.position !== 'static';
      const fills = pseudo.backgroundImage !== 'none' || colour(pseudo.backgroundColor)[3] > 0;
      if (pseudo.content !== 'none' && pseudo.position !== 'static' && fills && !modelled) return true;
    }
    if (colour(style.backgroundColor)[3] === 1) return false;
  }
  return false;
}

/** The lines of a long text node that lie between the top and bottom of a box, and between two offsets. */
function slice(node: Text, box: Rect, from: number, to: number): string {
  if (!shows(box)) return '';
  const middle = (index: number) => {
    const line = textBoxes(node, index, Math.min(node.length, index + 40))[0];
    return line ? (line.top + line.bottom) / 2 : box.top;
  };
  const first = bisect(node.length, (i) => middle(i) >= box.top);
  const end = bisect(node.length, (i) => middle(i) > box.bottom);
  return node.data.slice(Math.max(from, first), Math.min(to, end));
}

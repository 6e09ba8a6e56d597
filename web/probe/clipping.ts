// How an element's own style cuts off or fades what it paints.
import { coloursIn } from './colour';
import { EVERYWHERE, height, type Rect, rect, width } from './geometry';

const length = (css: string | undefined, whole: number): number =>
  css?.includes('%')
    ? (Number.parseFloat(css) / 100) * whole + length(css.split('%')[1], 0)
    : Number.parseFloat(css ?? '') || 0;

/** The bounds of the old `clip` property, which only positioned elements obey. */
export function legacyClip(css: string, box: Rect): Rect {
  const sides = /^rect\((.*)\)$/.exec(css)?.[1]?.split(/,\s*|\s+/);
  if (!sides) return EVERYWHERE;
  const side = (i: number, auto: number) => (sides[i] === 'auto' ? auto : length(sides[i], 0));
  return rect(
    box.left + side(3, 0),
    box.top + side(0, 0),
    box.left + side(1, width(box)),
    box.top + side(2, height(box)),
  );
}

/** The bounds of a `clip-path`. A shape that cannot be measured is taken to cut nothing. */
export function pathClip(css: string, box: Rect): Rect {
  const sums = css.replace(/calc\(([\d.-]+%) ([+-]) ([\d.]+px)\)/g, '$1$2$3');
  const [, shape, body = ''] = /^(\w+)\(([^()]*)\)/.exec(sums) ?? [];
  const [w, h] = [width(box), height(box)];
  if (shape === 'inset') {
    const [top, right = top, bottom = top, left = right] = body.replace(/ round .*/, '').split(' ');
    return rect(
      box.left + length(left, w),
      box.top + length(top, h),
      box.right - length(right, w),
      box.bottom - length(bottom, h),
    );
  }
  if (shape === 'polygon') {
    const points = body
      .replace(/^\D+,\s*/, '')
      .split(/,\s*/)
      .map((point) => point.split(' '));
    const xs = points.map(([x]) => box.left + length(x, w));
    const ys = points.map(([, y]) => box.top + length(y, h));
    return rect(Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys));
  }
  const pinpoint = (shape === 'circle' || shape === 'ellipse') && /^[01](px|%)?( |$)/.test(body);
  const undrawn = shape === 'path' && !/[ACHLQSTV]/.test(body);
  return pinpoint || undrawn ? rect(0, 0, 0, 0) : EVERYWHERE;
}

/** The share of the element that its filter and mask let through. */
export function transmission(filter: string, mask: string): number {
  const stops = mask === 'none' || mask.includes('url(') ? [] : coloursIn(mask);
  const masked = stops.length ? Math.max(...stops.map((stop) => stop[3])) : 1;
  return masked * Number(/opacity\(([\d.]+)\)/.exec(filter)?.[1] ?? 1);
}

export const blurOf = (filter: string): number => Number(/blur\(([\d.]+)px\)/.exec(filter)?.[1] ?? 0);

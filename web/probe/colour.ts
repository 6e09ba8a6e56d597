/** Red, green and blue from 0 to 255, and alpha from 0 to 1. */
export type Colour = readonly [number, number, number, number];

export const CLEAR: Colour = [0, 0, 0, 0];

const parsed = new Map<string, Colour>();
let canvas: OffscreenCanvasRenderingContext2D | null | undefined;

/** Reads a computed colour. */
export function colour(css: string): Colour {
  let known = parsed.get(css);
  if (!known) {
    if (parsed.size > 2000) parsed.clear();
    if (css.startsWith('rgb')) {
      const [r = 0, g = 0, b = 0, a = 1] = (css.match(/[\d.]+/g) ?? []).map(Number);
      known = [r, g, b, a];
    } else {
      known = sample((context) => {
        context.fillStyle = css;
        context.fillRect(0, 0, 1, 1);
      });
    }
    parsed.set(css, known);
  }
  return known;
}

function sample(draw: (context: OffscreenCanvasRenderingContext2D) => void): Colour {
  canvas ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  if (!canvas) return CLEAR;
  canvas.clearRect(0, 0, 1, 1);
  draw(canvas);
  const [r = 0, g = 0, b = 0, a = 0] = canvas.getImageData(0, 0, 1, 1).data;
  return [r, g, b, a / 255];
}

/** The average colour of an image or canvas, or null where the page may not read it. */
export function average(image: HTMLImageElement | HTMLCanvasElement): Colour | null {
  try {
    return sample((context) => {
      context.imageSmoothingQuality = 'high';
      context.drawImage(image, 0, 0, 1, 1);
    });
  } catch {
    canvas = undefined; // another origin's image taints it for good
    return null;
  }
}

/** The colours named in a computed gradient or shadow. */
export const coloursIn = (css: string): Colour[] =>
  (css.match(/\b(?:rgba?|color|(?:ok)?l(?:ab|ch))\([^()]*\)/g) ?? []).map(colour);

export const faded = (c: Colour, opacity: number): Colour => [c[0], c[1], c[2], c[3] * opacity];

/** Paints top over an opaque colour. */
export function over(top: Colour, under: Colour): Colour {
  const mix = (i: 0 | 1 | 2) => top[i] * top[3] + under[i] * (1 - top[3]);
  return [mix(0), mix(1), mix(2), 1];
}

/** Whether a person could not read one opaque colour on the other. */
export const alike = (a: Colour, b: Colour): boolean =>
  Math.max(Math.abs(a[0] - b[0]), Math.abs(a[1] - b[1]), Math.abs(a[2] - b[2])) <= 18;

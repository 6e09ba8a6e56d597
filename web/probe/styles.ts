// Explains an element's box and visibility to someone debugging their own page.
import { boxOf, height, width } from './geometry';
import { survey } from './look';
import { closest, cut, elementOf, idOf } from './tree';
import { isRun, type Visit } from './walk';
import { knownRoots } from './watch';

const COMMON = [
  ...['display', 'position', 'z-index', 'overflow', 'visibility', 'opacity', 'color', 'background-color'],
  ...['font-family', 'font-size', 'font-weight', 'line-height', 'margin', 'border', 'padding', 'box-sizing'],
];

/** The first element that a selector matches, in the document or a shadow root, and how many it matches. */
export function select(selector: string): { id?: number; count: number; invalid?: boolean } {
  try {
    const found = knownRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
    return { id: found[0] && idOf(found[0]), count: found.length };
  } catch {
    return { count: 0, invalid: true };
  }
}

const tag = (el: Element): string =>
  cut(
    el.localName +
      (el.getAttribute('id') ? `#${el.getAttribute('id')}` : '') +
      [...el.classList].map((name) => `.${name}`).join(''),
    120,
  );

function whyUnseen(el: Element): string {
  const blame = (property: string, test: (style: CSSStyleDeclaration) => boolean) => {
    const cause = closest(el, (e) => test(getComputedStyle(e)));
    return cause ? `: ${property}: ${getComputedStyle(cause).getPropertyValue(property)} on ${tag(cause)}` : '';
  };
  const { walk, sight } = survey([el]);
  walk.run();
  const visit = walk.visits.get(el);
  if (!visit) return `not rendered${blame('display', (style) => style.display === 'none')}`;
  const runs = (v: Visit): ReturnType<typeof sight.read>[] =>
    v.children.flatMap((c) => (isRun(c) ? (c.text.trim() ? [sight.read(c)] : []) : runs(c)));
  const readings = runs(visit);
  const legible = readings.some((reading) => reading.text);
  const box = sight.box(visit.place);
  const verdict =
    legible && box !== 'away' ? undefined : box && box !== 'away' ? box : (!legible && readings[0]?.withheld) || box;
  switch (verdict) {
    case undefined:
      return '';
    case 'away':
      return 'out of view until scrolled to';
    case 'transparent':
      return verdict + blame('opacity', (style) => Number(style.opacity) < 0.1);
    case 'clipped':
      return verdict + blame('overflow', (style) => style.overflow !== 'visible');
    case 'covered': {
      const [cover] = sight.scene.coverers(visit.place);
      return cover ? `covered by ${tag(cover)}` : verdict;
    }
    default:
      return verdict;
  }
}

export function styles({ id, properties }: { id: number; properties: string[] | null }) {
  const el = elementOf(id);
  if (!el) return { gone: true };
  const style = getComputedStyle(el);
  const box = boxOf(el);
  const round = (n: number) => Math.round(n * 10) / 10;
  return {
    tag: tag(el),
    box: `${round(width(box))}×${round(height(box))} at ${round(box.left)},${round(box.top)}`,
    unseen: whyUnseen(el),
    computed: (properties?.length ? properties : COMMON).map(
      (name) => `${name}: ${cut(style.getPropertyValue(name), 300) || '(not set)'}`,
    ),
  };
}

// Describes a picked element: where it is, how it looks and is written, and what stands beside it.
import { getRole } from 'dom-accessibility-api';
import { roleOf } from './controls';
import { type Mark, markOf } from './identity';
import { Legible } from './legible';
import type { Outer } from './look';
import { markup } from './markup';
import { accessibleName } from './name';
import { closest, cut, elementOf, elementsIn, idOf, parentOf, SILENT } from './tree';

/** Mirrors page.facts in Go. */
interface Facts {
  gone?: boolean;
  secret?: boolean;
  selector?: string;
  mark?: Mark;
  tag?: string;
  classes?: string[];
  role?: string;
  name?: string;
  link?: string;
  styles?: string[];
  html?: string;
  neighbours?: { relation: string; label: string; id: number }[];
}

const STYLES = [
  ...['display', 'position', 'color', 'background-color', 'font-family', 'font-size', 'font-weight', 'line-height'],
  ...['margin', 'padding', 'border', 'border-radius', 'gap'],
];
const UNSET = /^(0px|0px none .*|normal|static|rgba\(0, 0, 0, 0\))$/;
/** Names that a selector can hold as they are. One that was escaped could spell a secret past the striking. */
const PLAIN = /^[a-z_][\w-]{0,59}$/i;

const plainClasses = (el: Element) => [...el.classList].filter((name) => PLAIN.test(name)).slice(0, 2);

const labelOf = (el: Element) => [el.localName, ...plainClasses(el)].join('.');

function step(el: Element): string {
  const id = el.getAttribute('id') ?? '';
  const root = el.getRootNode() as ParentNode;
  if (PLAIN.test(id) && root.querySelectorAll(`#${id}`).length === 1) return `#${id}`;
  const own = [CSS.escape(el.localName), ...plainClasses(el)].join('.');
  const siblings = [...(el.parentNode?.childNodes ?? [])].filter((node) => node instanceof Element);
  return siblings.filter((other) => other.matches(own)).length > 1
    ? `${own}:nth-child(${siblings.indexOf(el) + 1})`
    : own;
}

/** The shortest path that matches the element alone. `>>>` leads into a shadow root. */
function selectorOf(el: Element): string {
  const root = el.getRootNode() as Document | ShadowRoot;
  let path = step(el);
  for (let up = el.parentElement; up && root.querySelectorAll(path).length > 1; up = up.parentElement)
    path = `${step(up)} > ${path}`;
  return root instanceof ShadowRoot ? `${selectorOf(root.host)} >>> ${path}` : path;
}

function linkOf(el: Element): string {
  const link = closest(el, (e) => e instanceof HTMLAnchorElement && e.href) as HTMLAnchorElement | undefined;
  return cut(link?.href ?? '', 500);
}

function neighboursOf(el: Element): Facts['neighbours'] {
  const parent = parentOf(el);
  const row = parent
    ? elementsIn(parent).filter((e) => e === el || (!SILENT.has(e.localName) && e.checkVisibility()))
    : [];
  const at = row.indexOf(el);
  return Object.entries({ parent, before: row[at - 1], after: row[at + 1] }).flatMap(([relation, other]) =>
    other ? [{ relation, label: labelOf(other), id: idOf(other) }] : [],
  );
}

/** `known` are the secrets that Cohelm has met. Of a selection's element, `brief` leaves out what is not its place. */
export function picked({
  id,
  known,
  brief,
  outer,
}: {
  id: number;
  known: string[];
  brief: boolean;
  outer: Outer;
}): Facts {
  const el = elementOf(id);
  if (!el) return { gone: true };
  const place = { selector: selectorOf(el), mark: markOf(el) };
  if (brief) return { ...place, tag: el.localName, link: linkOf(el) };
  const legible = new Legible(el, known, outer);
  if (legible.holdsSecret()) return { ...place, secret: true };
  const style = getComputedStyle(el);
  return {
    ...place,
    tag: el.localName,
    classes: [...el.classList].slice(0, 20).map((name) => cut(name, 60)),
    role: cut(roleOf(el) || getRole(el) || '', 30),
    name: cut(accessibleName(el), 60),
    link: linkOf(el),
    styles: STYLES.map((name) => [name, style.getPropertyValue(name)] as const)
      .filter(([, value]) => value && !UNSET.test(value))
      .map(([name, value]) => `${name}: ${cut(value, 80)}`),
    html: markup(el, legible),
    neighbours: neighboursOf(el),
  };
}

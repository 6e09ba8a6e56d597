// What a ref means: the control's name and the record that its row stands for. Cohelm keeps the mark of what each
// worker last saw, and hands it back before an action.
import { holdsValue, isButtonInput, labelsOf } from './controls';
import { childrenOf, isElement, isText, lineage, parentOf, SILENT, squeeze } from './tree';
import { ticksOf } from './watch';

/** The hash of the name, then two hashes for each text of the row: as it is, and without its digits. */
export type Mark = number[];

const CLOCK =
  /\d+:\d\d:\d\d(?:[.,]\d+)?(?:\s?[ap]m)?|(?:\d+|an?|a few)\s?[a-z]+ ago\b|\bjust now\b|\b\d+(?:\.\d+)?\s?(?:ms|s|secs?|seconds?)\b/gi;
const ROWS = 'tr, li, article, [role=row], [role=listitem], [role=option], [role=treeitem], [role=article]';
const ROW_TEXTS = 12;

function hash(text: string): number {
  let h = 0;
  for (let i = 0; i < text.length; i++) h = (Math.imul(h, 31) + text.charCodeAt(i)) | 0;
  return h;
}

/** The first rendered text nodes under an element, outside the elements that `skip` names. */
function textsIn(root: Element, limit: number, skip: (el: Element) => boolean): Text[] {
  const found: Text[] = [];
  const visit = (el: Element) => {
    for (const node of childrenOf(el)) {
      if (found.length >= limit) return;
      if (isText(node) && /\S/.test(node.data)) found.push(node);
      else if (isElement(node) && !SILENT.has(node.localName) && !skip(node) && rendered(node)) visit(node);
    }
  };
  visit(root);
  return found;
}

const rendered = (el: Element) =>
  el.checkVisibility({ visibilityProperty: true }) || getComputedStyle(el).display === 'contents';

function nameOf(el: Element): string {
  const sources = [...labelsOf(el), ...(holdsValue(el) ? [] : [el])];
  const texts = sources.flatMap((source) => textsIn(source, 8, holdsValue)).map((node) => node.data.slice(0, 200));
  if (isButtonInput(el)) texts.push(el.value);
  if (/[\p{L}\p{N}]/u.test(texts.join(''))) return texts.join('');
  const icon = el.querySelector('[alt], [aria-label], title');
  const hints = [el, icon].flatMap((e) =>
    ['aria-label', 'title', 'alt', 'placeholder'].map((name) => e?.getAttribute(name)),
  );
  return texts.join('') + (hints.find(Boolean) ?? icon?.textContent ?? '');
}

function repeats(el: Element): boolean {
  const like = (other: Element | null) =>
    other?.localName === el.localName &&
    other.classList[0] === el.classList[0] &&
    other.childElementCount === el.childElementCount &&
    other.lastElementChild?.localName === el.lastElementChild?.localName;
  return like(el.previousElementSibling) || like(el.nextElementSibling);
}

/** The rows, list items and repeated cards that a node is in, innermost first. */
export function rowsOf(node: Node): Element[] {
  const around = [...lineage(node)].slice(0, 9).filter((el) => el !== document.body);
  return around.filter((el) => el.matches(ROWS) || (el !== node && !/^t[dh]$/.test(el.localName) && repeats(el)));
}

function rowTexts(el: Element): Text[] {
  const aside = (e: Element) =>
    e === el || holdsValue(e) || e.matches('button, [role=button], [role=timer], [role=menu], ul, ol, table');
  for (const row of rowsOf(el)) {
    const texts = row === el ? [] : textsIn(row, ROW_TEXTS, aside);
    if (texts.length) return texts;
  }
  return [];
}

const timeless = (text: string) => squeeze(text.slice(0, 1000).replace(CLOCK, ''));
const hashes = ({ data }: Text): [number, number] => [hash(timeless(data)), hash(timeless(data).replace(/\d+/g, ''))];

export function markOf(el: Element): Mark {
  return [hash(timeless(nameOf(el))), ...rowTexts(el).flatMap(hashes)];
}

/** How the element's meaning differs from the mark, if it does. A table or scroller has an empty mark. */
export function drift(el: Element, [name, ...row]: Mark): 'renamed' | 'reused' | undefined {
  if (name === undefined) return undefined;
  if (name !== hash(timeless(nameOf(el)))) return 'renamed';
  const now = rowTexts(el).map((node) => {
    const [exact, shape] = hashes(node);
    // A number that keeps changing by itself is a counter, not the record's identity.
    const counting = ticksOf(parentOf(node) ?? node) >= (/\d:\d\d/.test(node.data) ? 1 : 2);
    return { exact, shape, counting };
  });
  for (let i = 0; i < row.length; i += 2) {
    const pushedOut = now.length === ROW_TEXTS && i >= ROW_TEXTS;
    const kept = now.some(
      ({ exact, shape, counting }) => exact === row[i] || (i > 0 && counting && shape === row[i + 1]),
    );
    if (!kept && !pushedOut) return 'reused';
  }
  return undefined;
}

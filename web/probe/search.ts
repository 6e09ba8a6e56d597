// Finds the places that may match a query. Text is found here and judged later, so hidden text makes candidates but
// never a match. The browser's own string and selector code does the searching: no script visits every node.
import { weight } from './choose';
import { fieldValue, isButtonInput, isField, listening, roleOf } from './controls';
import { rowsOf } from './identity';
import { closest, isElement, isText, lineage, parentOf, SILENT, within } from './tree';
import { generatedText } from './walk';
import { escapees, knownRoots, remember, selectAll } from './watch';

/** How many places one look judges. */
const MATCHES = 60;
/** A match is shown with its block or row while that is no heavier than this. */
const CONTEXT = 1500;
/** Generated content has to be asked for element by element, so it is searched in trees up to this size. */
const SMALL = 2000;
const NAMING = ['aria-label', 'placeholder', 'alt', 'title'];
const NAMED = `input, textarea, select, ${NAMING.map((name) => `[${name}]`).join(', ')}`;

/** Matches a text whatever its case, spacing, apostrophes and composition. */
function patternOf(text: string): RegExp {
  const spell = (form: string) =>
    [...form.replace(/[\s\p{Cf}]/gu, '')]
      .map((char) => (/['‘’]/.test(char) ? "['‘’]" : char.replace(/[$()*+.?[\\\]^{|}/]/, '\\$&')))
      .join('[\\s\\p{Cf}\\p{Cc}]*');
  return new RegExp([...new Set([text.normalize('NFC'), text.normalize('NFD')])].map(spell).join('|'), 'giu');
}

/** The text nodes at ascending offsets into a node's text, which lies from `start` to `end`. */
function* nodesAt(node: Node, offsets: number[], start: number, end: number): Generator<Node> {
  if (isText(node)) yield node;
  if (isElement(node) && SILENT.has(node.localName) && !(node instanceof SVGTitleElement)) return;
  const [children, lengths] = remember(node, 'lengths', () => lengthsIn(node, end - start));
  let [next, at] = [0, start];
  for (const [i, child] of children.entries()) {
    const stop = at + (lengths[i] ?? 0);
    const first = next;
    while ((offsets[next] ?? stop) < stop) next++;
    if (next > first) yield* nodesAt(child, offsets.slice(first, next), at, stop);
    at = stop;
  }
}

/** A node's children, and how much of its text each has. */
function lengthsIn(node: Node, total: number): [Node[], number[]] {
  const children = [...(Reflect.get(Node.prototype, 'childNodes', node) as NodeListOf<Node>)];
  // The tallest child has most of the text. Its length is what the others leave, so that text is not read at every level.
  const heights =
    children.length < 100 ? children.map((child) => (child instanceof HTMLElement ? child.offsetHeight : -1)) : [];
  const tallest = heights.indexOf(Math.max(0, ...heights));
  const lengths = children.map((child, i) =>
    i !== tallest && (isElement(child) || isText(child)) ? textOf(child).length : 0,
  );
  if (tallest >= 0) lengths[tallest] = total - lengths.reduce((sum, length) => sum + length, 0);
  return [children, lengths];
}

const textOf = (node: Node): string => Reflect.get(Node.prototype, 'textContent', node) ?? '';

/** The elements under a root that a selector matches, and the root if it does. */
const select = (root: Element | ShadowRoot, selector: string): Element[] => [
  ...(isElement(root) && root.matches(selector) ? [root] : []),
  ...selectAll(root, selector),
];

const namesOf = (el: Element) => [el, NAMING.flatMap((name) => el.getAttribute(name) ?? [])] as const;

/** The nodes whose text, name or value matches. */
function* hits(roots: (Element | ShadowRoot)[], texts: string[], pattern: RegExp): Generator<Node> {
  const has = (text: string | null) => !!text && text.search(pattern) >= 0;
  for (const [i, root] of roots.entries()) {
    const offsets = Array.from(texts[i]?.matchAll(pattern) ?? [], (match) => match.index);
    if (offsets.length) yield* nodesAt(root, offsets, 0, texts[i]?.length ?? 0);
    for (const [el, names] of remember(root, 'names', () => select(root, NAMED).map(namesOf))) {
      const value = isField(el) && (isButtonInput(el) ? el.value || el.type : fieldValue(el));
      if (has(value || null) || names.some(has)) yield el;
    }
    if (document.getElementsByTagName('*').length > SMALL) continue;
    const generated = (el: Element, name: string) => generatedText(getComputedStyle(el, name).content);
    for (const el of select(root, '*')) {
      const [before, after] = [generated(el, '::before'), generated(el, '::after')];
      if ((before || after) && has(before + textOf(el) + after)) yield el;
    }
  }
}

function contextOf(node: Node): Node {
  const control = closest(node, (el) => roleOf(el) || el.localName === 'label');
  const row = rowsOf(control ?? node)[0];
  if (row && weight(row) < CONTEXT / 3) return row;
  let inner = control ?? node;
  for (const el of lineage(inner)) {
    if (el === document.body || (el !== inner && weight(el) > CONTEXT)) break;
    inner = el;
    if (!/^(inline|contents|ruby|table-cell)/.test(getComputedStyle(el).display)) break;
  }
  return inner;
}

/** The controls that a node may name. */
function controlsOf(node: Node): Node[] {
  const owner = closest(node, (el) => roleOf(el) || el.localName === 'label');
  if (owner instanceof HTMLLabelElement && owner.control) return [owner, owner.control];
  const id = closest(node, (el) => el.hasAttribute('id'))?.getAttribute('id');
  const root = node.getRootNode() as Document | ShadowRoot;
  const labelled = id ? [...root.querySelectorAll(`[aria-labelledby~="${CSS.escape(id)}"]`)] : [];
  const clickable = closest(node, (el) => listening.has(el) && weight(el) < CONTEXT);
  return [owner ?? clickable ?? contextOf(node), ...labelled];
}

/** The element and the shadow trees inside it. */
export function treesOf(scope: Element): (Element | ShadowRoot)[] {
  escapees(); // its scan is what finds open shadow roots
  return [
    scope,
    ...knownRoots().filter((root): root is ShadowRoot => root instanceof ShadowRoot && within(root.host, scope)),
  ];
}

/** The places that may match a query, from the `skip`th hit on. Frames come with the first lot. */
export function findMatches(
  scope: Element,
  query: string,
  { skip, controls }: { skip: number; controls: boolean },
): { roots: Node[]; next?: number } {
  const trees = treesOf(scope);
  const texts = trees.map((tree) => remember(tree, 'text', () => textOf(tree)));
  const words = query.split(/\s+/).filter((word) => /[^\p{Cf}]/u.test(word));
  const count = (word: string) => texts.reduce((sum, text) => sum + (text.match(patternOf(word))?.length ?? 0), 0);
  // A place must have every word, so the rarest finds them all.
  const key =
    controls || words.length < 2
      ? words.join('')
      : words.map((word) => [count(word), word] as const).sort(([a], [b]) => a - b)[0]?.[1];
  const roots = new Set<Node>(skip ? [] : trees.flatMap((tree) => select(tree, 'iframe, frame')));
  const limit = roots.size + MATCHES;
  const inRoot = (node: Node | null) => !!node && !!closest(node, (el) => roots.has(el));
  let seen = 0;
  let next: number | undefined;
  for (const node of key ? hits(trees, texts, patternOf(key)) : []) {
    if (seen++ < skip || inRoot(node)) continue;
    if (roots.size >= limit) {
      next = seen - 1;
      break;
    }
    for (const root of controls ? controlsOf(node) : [contextOf(node)]) {
      roots.add(root);
      if (root instanceof HTMLLabelElement && root.control) roots.add(root.control);
    }
  }
  return { roots: [...roots].filter((root) => !inRoot(parentOf(root))), next };
}

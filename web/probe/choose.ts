// Chooses the subtrees that a look beyond the viewport judges, so that its cost follows the answer and not the page.
import { fieldValue, isButtonInput, isField, listening, roleOf } from './controls';
import { bisect } from './geometry';
import { rowsOf } from './identity';
import { childrenOf, closest, isElement, isText, lineage, parentOf, SILENT, shadowOf, within } from './tree';
import { generatedText } from './walk';

/** About how much text one look takes on. */
const CHUNK = 24_000;
/** How many places one look judges for a query. */
const MATCHES = 60;
/** A match is shown with its block or row while that is no heavier than this. */
const CONTEXT = 1500;

function weight(node: Node): number {
  if (!isElement(node)) return isText(node) ? node.length : 0;
  if (SILENT.has(node.localName)) return 0;
  const shadow = shadowOf(node);
  const inner = shadow ? childrenOf(node).reduce((sum, child) => sum + weight(child), 0) : 0;
  return inner || (node.textContent?.length ?? 0) + 8 * (1 + node.getElementsByTagName('*').length);
}

/** The next stretch of `scope` after a node, and whether more follows. */
export function nextChunk(scope: Node[], after: Node | undefined): { roots: Node[]; more: boolean } {
  const path = new Set(after && lineage(after));
  const roots: Node[] = [];
  let started = !after;
  let room = CHUNK;
  const take = (node: Node): boolean => {
    if (!started) {
      started = node === after;
      return started || !path.has(node as Element) || childrenOf(node as Element).every(take);
    }
    const size = weight(node);
    if (size > CHUNK && isElement(node) && !roleOf(node))
      return getComputedStyle(node).display === 'none' || childrenOf(node).every(take);
    if (size > room && room < CHUNK) return false;
    room -= size;
    roots.push(node);
    return true;
  };
  return { roots, more: !scope.every(take) };
}

/** A heading or term with what it introduces; any other element alone. */
export function sectionOf(el: Element): Node[] {
  const level = (node: Node) => Number(/^H([1-6])$/.exec(node.nodeName)?.[1] ?? 7);
  if (level(el) === 7 && el.localName !== 'dt') return [el];
  const nodes: Node[] = [el];
  for (let node = el.nextSibling; node; node = node.nextSibling) {
    const ends =
      el.localName === 'dt'
        ? node.nodeName === 'DT' && nodes.some((n) => n.nodeName === 'DD')
        : level(node) <= level(el);
    if (ends) break;
    nodes.push(node);
  }
  return nodes;
}

const fold = (text: string) =>
  text
    .replace(/[\s\p{Cf}]+/gu, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[‘’]/g, "'");

/** All text and names in tree order, without white space, and the node at which each offset starts. */
function haystack(
  scope: Node[],
  visit: (el: Element) => void,
): { text: string; starts: number[]; nodes: Node[]; frames: Element[] } {
  const hay = { text: '', starts: [] as number[], nodes: [] as Node[], frames: [] as Element[] };
  const small = document.getElementsByTagName('*').length < 2000;
  const add = (node: Node, text: string | null) => {
    const folded = text && fold(text);
    if (!folded) return;
    hay.starts.push(hay.text.length);
    hay.nodes.push(node);
    hay.text += folded;
  };
  const descend = (node: Node) => {
    if (isText(node)) add(node, node.data);
    if (!isElement(node)) return;
    const name = node.localName;
    if (SILENT.has(name) && !(name === 'title' && node instanceof SVGElement)) return;
    visit(node);
    if (name === 'iframe' || name === 'frame') hay.frames.push(node);
    if (small) add(node, generatedText(getComputedStyle(node, '::before').content));
    if (name !== 'textarea') for (const child of childrenOf(node)) descend(child);
    if (small) add(node, generatedText(getComputedStyle(node, '::after').content));
    if (isField(node)) add(node, isButtonInput(node) ? node.value || node.type : fieldValue(node));
    if (name !== 'span' || node.childElementCount === 0) {
      for (const attribute of ['aria-label', 'placeholder', 'alt', 'title'])
        names.push([node, node.getAttribute(attribute)]);
    }
  };
  // Names go last, so that they never split a phrase that runs through an inline element.
  const names: [Element, string | null][] = [];
  for (const node of scope) descend(node);
  for (const [el, text] of names) add(el, text);
  return hay;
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
  const id = closest(node, (el) => el.id)?.id;
  const root = node.getRootNode() as Document | ShadowRoot;
  const labelled = id ? [...root.querySelectorAll(`[aria-labelledby~="${CSS.escape(id)}"]`)] : [];
  const clickable = closest(node, (el) => listening.has(el) && weight(el) < CONTEXT);
  return [owner ?? clickable ?? contextOf(node), ...labelled];
}

/**
 * The places that may match a query, from the `skip`th on, with every frame. Text is found here and judged later, so
 * hidden text finds candidates but never a match. `visit` is called for each element searched.
 */
export function findMatches(
  scope: Node[],
  query: string,
  { skip, controls }: { skip: number; controls: boolean },
  visit: (el: Element) => void,
): { roots: Node[]; next?: number } {
  const hay = haystack(scope, visit);
  const words = query.split(/\s+/).map(fold).filter(Boolean);
  const count = (word: string) => hay.text.split(word).length - 1;
  const phrase = words.join('');
  const key = controls || count(phrase) ? phrase : (words.toSorted((a, b) => count(a) - count(b))[0] ?? '');
  const roots = new Set<Node>(skip ? [] : hay.frames);
  let next: number | undefined;
  let seen = 0;
  for (let at = key ? hay.text.indexOf(key) : -1; at >= 0; at = hay.text.indexOf(key, at + key.length)) {
    if (seen++ < skip) continue;
    const node = hay.nodes[bisect(hay.starts.length, (i) => (hay.starts[i] ?? 0) > at) - 1];
    if (!node || [...roots].some((root) => root === node || (isElement(root) && root.contains(node)))) continue;
    if (roots.size >= MATCHES + hay.frames.length) {
      next = seen - 1;
      break;
    }
    for (const root of controls ? controlsOf(node) : [contextOf(node)]) {
      roots.add(root);
      if (root instanceof HTMLLabelElement && root.control) roots.add(root.control);
    }
  }
  const nested = (node: Node) => {
    const parent = parentOf(node);
    return !!parent && [...roots].some((root) => isElement(root) && within(parent, root));
  };
  return { roots: [...roots].filter((root) => !nested(root)), next };
}

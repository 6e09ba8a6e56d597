// Chooses the subtrees that a look beyond the viewport judges, so that its cost follows the answer and not the page.
import { roleOf } from './controls';
import { childrenOf, isElement, isText, lineage, SILENT, shadowOf } from './tree';

/** About how much text one look takes on. */
const CHUNK = 24_000;

/** Roughly how much work a subtree is, in characters. */
export function weight(node: Node): number {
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

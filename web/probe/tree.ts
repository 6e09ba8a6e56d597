// The flat tree, as it is rendered: through slots and shadow roots, the closed ones too once Cohelm has handed them in.

const closedRoots = new WeakMap<Element, ShadowRoot>();

export function addClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

export const shadowOf = (el: Element): ShadowRoot | undefined => el.shadowRoot ?? closedRoots.get(el);

export const isElement = (node: Node): node is Element => node.nodeType === 1;

export const isText = (node: Node): node is Text => node.nodeType === 3;

/**
 * Follows a link of the tree. A form's fields shadow its properties by name, so that <input name="firstChild"> replaces
 * form.firstChild.
 */
export const follow = (node: Node, link: 'firstChild' | 'nextSibling' | 'parentNode'): Node | null =>
  node instanceof HTMLFormElement ? Reflect.get(Node.prototype, link, node) : node[link];

export function childrenOf(el: Element): Node[] {
  if (el instanceof HTMLSlotElement) {
    const assigned = el.assignedNodes();
    if (assigned.length) return assigned;
  }
  const children: Node[] = [];
  for (let node = follow(shadowOf(el) ?? el, 'firstChild'); node; node = follow(node, 'nextSibling'))
    children.push(node);
  return children;
}

export const elementsIn = (el: Element): Element[] => childrenOf(el).filter(isElement);

export function parentOf(node: Node): Element | null {
  const parent = follow(node, 'parentNode');
  if (parent instanceof ShadowRoot) return parent.host;
  if (!parent || !isElement(parent)) return null;
  const slots = shadowOf(parent)?.querySelectorAll('slot');
  return (slots && [...slots].find((slot) => slot.assignedNodes().includes(node))) ?? parent;
}

/** The node itself if it is an element, then its ancestors. */
export function* lineage(node: Node): Generator<Element> {
  for (let el = isElement(node) ? node : parentOf(node); el; el = parentOf(el)) yield el;
}

export function closest(node: Node, test: (el: Element) => unknown): Element | undefined {
  for (const el of lineage(node)) if (test(el)) return el;
  return undefined;
}

export const within = (node: Node, ancestor: Element): boolean => !!closest(node, (el) => el === ancestor);

/** Elements whose children are never rendered as text. */
export const SILENT = new Set([
  ...['head', 'script', 'style', 'template', 'noscript', 'title', 'desc', 'metadata', 'defs', 'symbol', 'datalist'],
  ...['clipPath', 'mask', 'pattern', 'marker', 'link', 'meta', 'noframes'],
]);

export function elementAt(x: number, y: number): Element | null {
  let el = document.elementFromPoint(x, y);
  for (;;) {
    const inner = el && shadowOf(el)?.elementFromPoint(x, y);
    if (!inner || inner === el) return el;
    el = inner;
  }
}

export function focused(): Element | null {
  let el = document.activeElement;
  for (;;) {
    const inner = el && shadowOf(el)?.activeElement;
    if (!inner) return el;
    el = inner;
  }
}

/** Collapses white space. JavaScript counts U+FEFF as such, but it takes no room. */
export const collapse = (text: string): string => text.replace(/[^\S\ufeff]+/g, ' ');

export const squeeze = (text: string): string => collapse(text).trim();

/** Cuts text to a number of characters without splitting one. */
export function cut(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const characters = [...text.slice(0, 2 * limit + 2)];
  return characters.length <= limit ? text : `${characters.slice(0, limit - 1).join('')}…`;
}

// Ids name nodes to Cohelm. They hold nothing alive.
const ids = new WeakMap<Node, number>();
const nodes = new Map<number, WeakRef<Node>>();
const forget = new FinalizationRegistry<number>((id) => nodes.delete(id));
let lastId = 0;

export function idOf(node: Node): number {
  let id = ids.get(node);
  if (!id) {
    id = ++lastId;
    ids.set(node, id);
    nodes.set(id, new WeakRef(node));
    forget.register(node, id);
  }
  return id;
}

/** The node with that id, while it is in the document. */
export function nodeOf(id: number): Node | undefined {
  const node = nodes.get(id)?.deref();
  return node?.isConnected && node.ownerDocument === document ? node : undefined;
}

export function elementOf(id: number): Element | undefined {
  const node = nodeOf(id);
  return node && isElement(node) ? node : undefined;
}

// What is kept up to date between looks: the elements that may lie far from their parents, and how the page changes.
import { follow, isElement, shadowOf } from './tree';

const roots = new Set<Document | ShadowRoot>();
const outOfFlow = new Set<Element>();
const custom = new Set<Element>();
const unscanned = new Set<ParentNode>();
const ticks = new WeakMap<Node, number>();
const listeners = new Set<() => void>();
let disturbedAt = 0;
let changedAt = Number.POSITIVE_INFINITY;

/** Counts the batches of changes to the document. */
export let changes = 0;

const observer = new MutationObserver(record);

function record(records: MutationRecord[]): void {
  if (!records.length) return;
  changes++;
  changedAt = performance.now();
  const spontaneous = performance.now() - disturbedAt > 150;
  const ticked = new Set<Node>();
  for (const { type, target, addedNodes } of records) {
    if (type === 'attributes') unscanned.add(target as Element);
    else if (spontaneous) ticked.add(type === 'childList' ? target : (target.parentNode ?? target));
    for (const node of addedNodes) if (isElement(node)) unscanned.add(node.localName === 'style' ? document : node);
  }
  for (const node of ticked) ticks.set(node, ticksOf(node) + 1);
  if (unscanned.size > 2000) rescan();
  for (const listener of listeners) listener();
}

function rescan(): void {
  unscanned.clear();
  for (const root of roots) unscanned.add(root);
}

/** Notes that what changes next follows from input or scrolling. */
export function disturb(): void {
  disturbedAt = performance.now();
}

/** For how long nothing has been changed, pressed or scrolled. */
export const calmFor = (): number => performance.now() - Math.max(changedAt, disturbedAt);

function sheetLoaded(event: Event): void {
  if (event.target instanceof HTMLLinkElement) rescan();
}

/** Starts watching a document or shadow root. The parser is spared until the first look. */
export function watch(root: Document | ShadowRoot): void {
  if (root === document) {
    // Again each time, because document.open() drops listeners.
    addEventListener('resize', rescan);
    addEventListener('scroll', disturb, true);
    document.addEventListener('load', sheetLoaded, true);
  }
  if (roots.has(root)) return;
  roots.add(root);
  changedAt = performance.now();
  unscanned.add(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** The document and the shadow roots met so far. */
export function knownRoots(): (Document | ShadowRoot)[] {
  watch(document);
  for (const root of roots) if (!root.isConnected) roots.delete(root);
  return [...roots];
}

let answers = new WeakMap<Node, Map<string, unknown>>();
let answeredAt = 0;

/** Answers a question about a subtree's markup once, for as long as the document does not change. */
export function remember<T>(node: Node, question: string, answer: () => T): T {
  record(observer.takeRecords());
  if (answeredAt !== changes) [answers, answeredAt] = [new WeakMap(), changes];
  const known = answers.get(node) ?? new Map<string, unknown>();
  answers.set(node, known);
  if (!known.has(question)) known.set(question, answer());
  return known.get(question) as T;
}

/** The elements under a watched node that a selector of markup alone matches. */
export const selectAll = <E extends Element>(root: ParentNode, selector: string): NodeListOf<E> =>
  remember(root, selector, () => root.querySelectorAll<E>(selector));

/** How often the node's own text has changed with no input or scrolling to cause it. */
export const ticksOf = (node: Node): number => ticks.get(node) ?? 0;

/** Calls the listener after each batch of changes, until the returned function is called. */
export function onChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/**
 * The absolutely positioned and fixed elements. A walk that skips what is off screen would miss those whose parents
 * are, so they are indexed, and only changed subtrees are scanned again.
 */
export function escapees(): Element[] {
  watch(document);
  record(observer.takeRecords());
  for (const root of unscanned) {
    let ancestor = follow(root, 'parentNode');
    while (ancestor && !unscanned.has(ancestor as ParentNode)) ancestor = follow(ancestor, 'parentNode');
    if (ancestor || !root.isConnected) continue;
    if (isElement(root)) scan(root);
    const all = root.querySelectorAll('*');
    for (let i = 0; i < all.length; i++) scan(all[i] as Element);
  }
  unscanned.clear();
  for (const set of [outOfFlow, custom]) for (const el of set) if (!el.isConnected) set.delete(el);
  return [...outOfFlow];
}

/** The custom elements that the last scan met. */
export const customElementsMet = (): Element[] => [...custom];

function scan(el: Element): void {
  if (el.localName.includes('-')) custom.add(el);
  const { position } = getComputedStyle(el);
  if (position === 'absolute' || position === 'fixed') outOfFlow.add(el);
  else outOfFlow.delete(el);
  const shadow = shadowOf(el);
  if (shadow) {
    watch(shadow);
    unscanned.add(shadow);
  }
}

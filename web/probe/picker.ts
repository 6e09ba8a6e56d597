// This frame's part in picking. The browser's inspector draws the outline and takes the click. It takes none that comes
// before the pointer has moved, and lets Escape through, so these listeners keep both from the page.
import { PRESS, stop } from './guard';
import { addClosedRoot, closest, elementAt, elementOf, idOf } from './tree';
import { watch } from './watch';

/** The binding by which a press is reported. The page cannot see it. */
declare const cohelmPick: ((message: string) => void) | undefined;

const MARK = { outline: '3px solid #f97316', outlineOffset: '-1px' };

let picking = false;
/** The Escape that ended picking has yet to come up. */
let escaping = false;

function tell(message: string): void {
  if (typeof cohelmPick === 'function') cohelmPick(message);
}

function onPress(event: Event): void {
  if (!picking || !event.isTrusted || !(event instanceof MouseEvent)) return;
  stop(event);
  const el = event.type === 'pointerdown' && elementAt(event.clientX, event.clientY);
  if (el) tell(String(idOf(el)));
}

function onKey(event: Event): void {
  if (!event.isTrusted || !(event instanceof KeyboardEvent) || event.key !== 'Escape') return;
  const down = event.type === 'keydown';
  const taken = picking || (escaping && (!down || event.repeat));
  escaping = taken && down;
  if (taken) stop(event);
  if (picking && down) tell('end');
}

/** Listens ahead of the page. It is safe to repeat, and must be repeated after document.open(). */
export function listenForPicks(): void {
  for (const type of PRESS) addEventListener(type, onPress, true);
  for (const type of ['keydown', 'keyup']) addEventListener(type, onKey, true);
}

export function pick({ on }: { on: boolean }): void {
  picking = on;
  listenForPicks();
}

/** Names the element of a node that the inspector has picked, or 0. Any closed roots around it become known. */
export function adopt(hit: Node | { element: Element }): number {
  const node = hit instanceof Node ? hit : hit.element; // a ::before or ::after
  for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
    if (root.mode === 'closed') addClosedRoot(root);
    watch(root);
  }
  const el = closest(node, (e) => !e.localName.startsWith('::'));
  return el?.ownerDocument === document ? idOf(el) : 0;
}

let marks: Animation[] = [];

/** Outlines these elements and no others. An animation follows its element, and leaves the DOM as it is. */
export function mark({ ids }: { ids: number[] | null }): void {
  for (const animation of marks) animation.cancel();
  marks = (ids ?? []).flatMap((id) => elementOf(id)?.animate([MARK, MARK], { fill: 'forwards' }) ?? []);
}

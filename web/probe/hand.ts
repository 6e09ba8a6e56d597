// Tells Cohelm of real input. The page cannot see the binding, forge a trusted event, or listen ahead of these
// listeners. An agent's input is trusted too: Cohelm tells the two apart by what it has just sent.
import { hearAsks } from './asked';

declare const cohelmHand: ((message: string) => void) | undefined;

/** What each event means: the kind of input that begins, or `up` for one that ends, and what is then held or let go. */
const MEANINGS: Record<string, (event: Event) => string | false> = {
  pointerdown: () => 'press pointer',
  pointerup: () => 'up pointer',
  // These take the pointer away, and no pointerup follows.
  contextmenu: () => 'up pointer',
  dragend: () => 'up pointer',
  // A mouse is cancelled by a drag, which goes on. A finger is cancelled when it scrolls.
  pointercancel: (event) => (event as PointerEvent).pointerType !== 'mouse' && 'up pointer',
  // A list or a dialog that opens on the press gets the release.
  pointermove: (event) => pressed && (event as PointerEvent).buttons === 0 && 'up pointer',
  keydown: (event) => `key ${(event as KeyboardEvent).code}`,
  keyup: (event) => `up ${(event as KeyboardEvent).code}`,
  compositionstart: () => 'compose text',
  // Chromium does not mark compositionend as trusted. A composition ends when it is emptied, committed or left.
  compositionupdate: (event) => ((event as CompositionEvent).data ? 'compose text' : 'up text'),
  textInput: () => composing && 'up text',
  focusout: () => composing && 'up text',
  wheel: () => 'wheel',
  drop: () => 'drop',
  change: chosen,
  cancel: chosen,
  // No touch, since a script can print too. It only keeps up a pause that has begun.
  beforeprint: () => 'printing',
  afterprint: () => 'printed',
};

/** How many presses and keys have been told of, to hold against the browser's own count. */
const told = { pointerdown: 0, keydown: 0 };
let counting = false;
let pressed = false;
let composing = false;

function chosen({ target }: Event): string | false {
  return target instanceof HTMLInputElement && target.type === 'file' && 'up chooser';
}

function tell(message: string): void {
  if (typeof cohelmHand === 'function') cohelmHand(message);
}

function onInput(event: Event): void {
  const meaning = event.isTrusted && MEANINGS[event.type]?.(event);
  if (!meaning) return;
  if (meaning.endsWith(' pointer')) pressed = event.type === 'pointerdown';
  if (meaning.endsWith(' text')) composing = meaning !== 'up text';
  if (event.type === 'pointerdown' || event.type === 'keydown') told[event.type]++;
  tell(meaning);
}

/** The back and forward buttons. The browser tells of them only within an origin. */
function onNavigate(event: NavigateEvent): void {
  if (event.isTrusted && event.userInitiated && event.navigationType === 'traverse') tell('traverse');
}

/** Tells of the presses and keys that the browser has counted, and the listeners have not heard. */
function count(): void {
  for (const [type, kind] of [
    ['pointerdown', 'press'],
    ['keydown', 'key'],
  ] as const) {
    for (; told[type] < (performance.eventCounts.get(type) ?? 0); told[type]++) tell(kind);
  }
}

/** Listens ahead of the page and of the guard. It is safe to repeat, and must be repeated after document.open(). */
export function feel(): void {
  for (const type of Object.keys(MEANINGS)) addEventListener(type, onInput, { capture: true, passive: true });
}

/**
 * Listens again when document.open() has erased the listeners: it empties the document, and observers outlive it.
 * By then the page may be listening first, and can stop an event. It cannot keep the browser from counting it.
 */
export function keepFeeling(): void {
  feel();
  hearAsks(tell);
  globalThis.navigation?.addEventListener('navigate', onNavigate);
  // A tab of the person's gets the probe late.
  for (const type of ['pointerdown', 'keydown'] as const) told[type] = performance.eventCounts.get(type) ?? 0;
  new MutationObserver((changes) => {
    feel();
    if (counting || !changes.some((change) => change.removedNodes.length > 0)) return;
    counting = true;
    setInterval(count, 40);
  }).observe(document, { childList: true });
}

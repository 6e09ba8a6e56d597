// Watches an agent's input arrive. A press that would land on anything but its target is stopped before the page
// hears of it, and copy and paste use the agent's own clipboard in place of the person's.
import { reaches } from './aim';
import { isField } from './controls';
import { feel } from './hand';
import { isSecret } from './secrets';
import { elementAt, elementOf, focused, idOf } from './tree';

export interface GuardRequest {
  id?: number;
  clipboard?: string;
}

/** What the guard saw. */
export interface Witness {
  moved?: boolean;
  pressed?: boolean;
  /** The press was stopped, because this element would have taken it; -1 if the target had gone. */
  blockedBy?: number;
  copied?: string;
  /** Text that the page left to the browser to paste. */
  paste?: string;
  canvas?: boolean;
  dragging?: boolean;
}

let active: GuardRequest | undefined;
let seen: Witness = {};
/** The agent's input has all arrived, so a further press is the person's, and passes. */
let sent = false;

export const PRESS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];

export function stop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onPointer(event: Event): void {
  if (!active || !event.isTrusted || !(event instanceof MouseEvent)) return;
  if (event.type === 'pointermove' || (event.type === 'pointerdown' && !seen.pressed && !sent)) {
    const hit = elementAt(event.clientX, event.clientY);
    const target = active.id ? elementOf(active.id) : undefined;
    const onTarget = !active.id || (!!hit && !!target && reaches(hit, target));
    seen.canvas ||= hit instanceof HTMLCanvasElement;
    if (event.type === 'pointermove') {
      seen.moved ||= onTarget;
      return;
    }
    seen.pressed = true;
    if (!target && active.id) seen.blockedBy = -1;
    else if (!onTarget) seen.blockedBy = hit ? idOf(hit) : -1;
  }
  if (seen.blockedBy) stop(event);
  // The browser's own menu would open over the page, where no agent can close it.
  else if (event.type === 'contextmenu')
    addEventListener('contextmenu', (e) => active && e.preventDefault(), { once: true });
}

export function selectedText(): string {
  const el = focused();
  if (!el || !isField(el) || el instanceof HTMLSelectElement) return getSelection()?.toString() ?? '';
  return isSecret(el) ? '' : el.value.slice(el.selectionStart ?? 0, el.selectionEnd ?? undefined);
}

function onClipboard(event: Event): void {
  if (!active || !event.isTrusted) return;
  stop(event);
  const clipboardData = new DataTransfer();
  if (event.type === 'paste') clipboardData.setData('text/plain', active.clipboard ?? '');
  const copy = new ClipboardEvent(event.type, { clipboardData, bubbles: true, cancelable: true, composed: true });
  const handled = !(focused() ?? document).dispatchEvent(copy);
  if (event.type === 'paste') {
    if (!handled) seen.paste = active.clipboard;
    return;
  }
  seen.copied = handled ? clipboardData.getData('text/plain') : selectedText();
  if (event.type === 'cut' && !handled) document.execCommand('delete');
}

function onDragStart(event: Event): void {
  if (active && event.isTrusted) setTimeout(() => Object.assign(seen, { dragging: !event.defaultPrevented }));
}

/** Listens ahead of the page. It is safe to repeat, and must be repeated after document.open(). */
export function listen(): void {
  for (const type of [...PRESS, 'pointermove']) addEventListener(type, onPointer, true);
  for (const type of ['copy', 'cut', 'paste']) addEventListener(type, onClipboard, true);
  addEventListener('dragstart', onDragStart, true);
}

export function guard(request: GuardRequest): void {
  feel();
  listen();
  active = request;
  seen = {};
  sent = false;
}

export function inputSent(): void {
  sent = true;
}

export const witness = (): Witness => seen;

export function release(): void {
  active = undefined;
}

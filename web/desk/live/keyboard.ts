// Turns typing in an unseen field into input for the page. Only a real field gets composition and paste.
import { deskKey } from '../shell/keys.ts';
import { modifiersOf, type Send } from './input.ts';

/** The key code of a key that an input method has taken. */
const composing = 229;
/** The key code of a character that is not on the layout. Only the field's input says which it is. */
const offLayout = 0;

function textOf(event: KeyboardEvent): string | undefined {
  if ((event.ctrlKey || event.metaKey) && !event.getModifierState('AltGraph')) return undefined;
  if (event.key === 'Enter') return '\r';
  return [...event.key].length === 1 ? event.key : undefined;
}

const pastes = (event: KeyboardEvent) =>
  ((event.ctrlKey || event.metaKey) && event.keyCode === 86) || (event.shiftKey && event.key === 'Insert');

/** Copy and cut, by the codes of C and X. */
const copies = (event: KeyboardEvent) =>
  (event.ctrlKey || event.metaKey) && !event.altKey && !event.shiftKey && [67, 88].includes(event.keyCode);

interface Options {
  send: Send;
  /** Puts the page's selection on the person's clipboard, before the page hears of the key. */
  copy: () => void;
  picking: () => boolean;
  signal: AbortSignal;
}

export function followKeyboard(field: HTMLTextAreaElement, { send, copy, picking, signal }: Options): void {
  const held = new Map<string, { key: string; code: string; key_code: number }>();
  const on = <K extends keyof HTMLElementEventMap>(type: K, listener: (event: HTMLElementEventMap[K]) => void) =>
    field.addEventListener(type, listener, { signal });
  function release(code: string, modifiers: number) {
    const key = held.get(code);
    held.delete(code);
    if (key) send({ type: 'keyup', ...key, modifiers });
  }
  function releaseAll() {
    for (const code of held.keys()) release(code, 0);
  }

  on('keydown', (event) => {
    if (event.isComposing || [composing, offLayout].includes(event.keyCode) || event.key === 'Dead') return;
    if (pastes(event) || deskKey(event) || event.key === 'F6') return;
    event.preventDefault();
    event.stopPropagation();
    if (copies(event)) copy();
    const key = { key: event.key, code: event.code, key_code: event.keyCode };
    if (!picking()) held.set(event.code, key); // else the page never hears of it, and must not hear it come up
    send({ type: 'keydown', ...key, text: textOf(event), modifiers: modifiersOf(event) });
  });
  on('keyup', (event) => {
    release(event.code, modifiersOf(event));
    if (event.key === 'Meta') releaseAll(); // macOS reports no key going up while Command is down
  });
  // A key that the page took for held would keep its agent paused.
  on('blur', releaseAll);
  signal.addEventListener('abort', releaseAll);

  on('compositionupdate', ({ data }) => send({ type: 'compose', text: data }));
  on('compositionend', ({ data }) => {
    send({ type: data ? 'insert' : 'compose', text: data });
    field.value = '';
  });
  on('input', (event) => {
    if ((event as InputEvent).isComposing || !field.value) return;
    send({ type: 'insert', text: field.value });
    field.value = '';
  });
  on('paste', (event) => {
    event.preventDefault();
    const text = event.clipboardData?.getData('text/plain');
    if (text) send({ type: 'insert', text });
  });
}

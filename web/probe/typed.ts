// Hears a sign-in that the person makes by hand. It is the only script in their own tabs, runs in an isolated world of
// its own, and changes nothing in the page.
import { BUTTON, fellowsOf, isDrawn, isPassword, isUsername, maySend, typable, usernamesIn } from './credentials';

/** Mirrors page.Typed in Go. */
interface Typed {
  kind: 'sent' | 'passed' | 'asked';
  origin: string;
  username?: string;
  password?: string;
}

/** For how many looks, 250 ms apart, a form that was sent is expected to go. */
const LOOKS = 120;

const queue: Typed[] = [];
let wake: (() => void) | undefined;
let password: HTMLInputElement | undefined;
let username: HTMLInputElement | undefined;
let watching: number | undefined;

function tell(kind: Typed['kind'], values: Partial<Typed> = {}): void {
  queue.push({ kind, origin: self.origin, ...values });
  wake?.();
}

function onInput(event: Event): void {
  const [el] = event.composedPath();
  if (!event.isTrusted || !(el instanceof HTMLInputElement) || el === password) return;
  if (isPassword(el)) password = el;
  else if (isUsername(el)) username = el;
}

function onSend(event: Event): void {
  if (!event.isTrusted || !(password?.value || username?.value)) return;
  if (event instanceof KeyboardEvent && event.key !== 'Enter') return;
  const sends = (el: EventTarget) => el instanceof Element && el.matches(BUTTON) && maySend(el);
  if (event.type === 'click' && !event.composedPath().some(sends)) return;
  const field = password?.isConnected && password.value ? password : undefined;
  const named = field && usernamesIn(fellowsOf(field)).find((el) => el !== field && el.value);
  tell('sent', { username: (named ?? username)?.value, password: field?.value });
  if (!field) return;
  clearInterval(watching);
  let looks = 0;
  watching = setInterval(() => {
    const gone = !isDrawn(field) && !typable(document).some(isPassword);
    if (gone) tell('passed');
    if (gone || ++looks === LOOKS) clearInterval(watching);
  }, 250);
}

/** Says whether a new page asks for a password, as after a wrong one. */
const arrive = () =>
  tell(document.querySelector('[type=password]') && typable(document).some(isPassword) ? 'asked' : 'passed');

async function next(): Promise<Typed | undefined> {
  if (!queue.length)
    await new Promise<void>((resolve) => {
      wake = resolve;
    });
  return queue.shift();
}

if (!Object.hasOwn(globalThis, 'nextTyped')) {
  Object.assign(globalThis, { nextTyped: next });
  addEventListener('input', onInput, true);
  for (const type of ['submit', 'keydown', 'click']) addEventListener(type, onSend, true);
  if (self === top && document.readyState === 'loading') addEventListener('DOMContentLoaded', arrive);
  else if (self === top) arrive();
}

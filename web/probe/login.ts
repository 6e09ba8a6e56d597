// Finds the step of a sign-in that the page shows, puts an account into it, and takes that out again.
import {
  buttonsIn,
  CAPTCHA,
  declares,
  deep,
  fellowsOf,
  isCode,
  isDrawn,
  isPassword,
  isUsername,
  saysOnward,
  scopeOf,
  typable,
  usernamesIn,
  wordsOf,
} from './credentials';
import { elementOf, focused, idOf } from './tree';

type Problem = 'origin' | 'get' | 'elsewhere' | 'ambiguous' | 'new' | 'changed' | 'length';
type Part = 'username' | 'password' | 'code';

/** Mirrors page.Step in Go. */
export interface Step extends Partial<Record<Part, number[]>> {
  problem?: Problem;
  /** What to click. Without it, Enter sends the step. */
  button?: number;
  /** The step asks for more than an account has, such as a CAPTCHA. */
  more?: boolean;
}

export interface StepRequest {
  origin: string;
  /** The keyboard's focus settles which of several forms is meant. */
  byFocus: boolean;
}

const filled = new Map<HTMLInputElement, Part>();
/** A form that left its sending to a script has tried to send itself by GET. */
let triedGet = false;

// A form's fields shadow its properties by name.
const attribute = (el: Element, name: string) => Element.prototype.getAttribute.call(el, name);

const submitterOf = (form: HTMLFormElement) =>
  deep<HTMLButtonElement>(document, 'button, input').find((el) => el.form === form && /^(submit|image)$/.test(el.type));

/** How a form would be sent. One that names neither a method nor an address leaves that to a script. */
function routeOf(form: HTMLFormElement, button: Element | undefined): 'post' | 'script' | 'get' | 'elsewhere' {
  const setting = (name: string) =>
    ((button && attribute(button, `form${name}`)) ?? attribute(form, name) ?? '').trim();
  const [method, action] = [setting('method').toLowerCase(), setting('action')];
  if (/^javascript:/i.test(action) || method === 'dialog') return 'script';
  if (action && URL.parse(action, document.baseURI)?.origin !== self.origin) return 'elsewhere';
  if (method === 'post') return 'post';
  return method || action.replace(/^#$/, '') ? 'get' : 'script';
}

/** The field that says which step this is. */
function leadOf(byFocus: boolean): HTMLInputElement | Problem | undefined {
  let fields = typable(document);
  const active = fields.find((el) => byFocus && el === focused());
  if (active && fellowsOf(active).some(isPassword)) fields = fellowsOf(active);

  const passwords = fields.filter(isPassword);
  if (passwords.length) {
    const known = passwords.filter((el) => !declares(el, 'new-password'));
    const [only, other] = known.filter((el) => fellowsOf(el).filter(isPassword).length === 1);
    return known.length ? (other || !only ? 'ambiguous' : only) : 'new';
  }
  const code = fields.find(isCode);
  if (code) return code;
  // Any page may ask for an e-mail address.
  const [name, other] = fields.filter(
    (el) => declares(el, 'username') || (isUsername(el) && buttonsIn(scopeOf(el)).some(saysOnward)),
  );
  return other ? 'ambiguous' : name;
}

export function signInStep({ origin, byFocus }: StepRequest): Step {
  const lead = leadOf(byFocus);
  if (!lead) return {};
  if (self.origin !== origin) return { problem: 'origin' };
  if (triedGet) return { problem: 'get' };
  if (typeof lead === 'string') return { problem: lead };

  const [scope, fields] = [scopeOf(lead), fellowsOf(lead)];
  const [password, code] = [fields.filter(isPassword), fields.filter(isCode)];
  const username = password.length ? usernamesIn(fields) : code.length ? [] : [lead];
  if (username.length > 1 || (code.length > 1 && code.some((el) => el.maxLength !== 1)))
    return { problem: 'ambiguous' };

  const form = scope instanceof HTMLFormElement ? scope : undefined;
  const submitter = form && submitterOf(form);
  const buttons = buttonsIn(scope);
  const onward = buttons.filter(saysOnward);
  const [button, rival] = onward.length ? onward : submitter ? [] : buttons;
  // Enter stands in for a button that cannot be clicked, so both ways are checked.
  for (const route of form ? [routeOf(form, submitter), routeOf(form, button ?? submitter)] : [])
    if (route === 'get' || route === 'elsewhere') return { problem: route };

  const others = fields.filter((el) => !el.value && ![...username, ...password, ...code].includes(el));
  const challenges = deep<HTMLIFrameElement>(scope, 'iframe').filter(
    (el) => isDrawn(el) && !/size=invisible/.test(el.src),
  );
  return {
    username: username.map(idOf),
    password: password.map(idOf),
    code: code.map(idOf),
    button: button && !rival ? idOf(button) : undefined,
    more:
      others.some((el) => el.required || CAPTCHA.test(wordsOf(el))) ||
      challenges.some((el) => CAPTCHA.test(`${el.src} ${el.title}`)),
  };
}

/** Keys could be led into another field or frame, and could be undone after a wipe. A value that is set cannot. */
function set(el: HTMLInputElement, value: string): void {
  el.value = value;
  const options = { bubbles: true, composed: true };
  el.dispatchEvent(new InputEvent('input', { ...options, inputType: 'insertReplacementText' }));
  el.dispatchEvent(new KeyboardEvent('keyup', { ...options, key: 'Unidentified' }));
  el.dispatchEvent(new Event('change', options));
}

/** Stops a form that no script has taken over from putting a field into the address. */
function forbidGet(el: HTMLInputElement): void {
  globalThis.navigation?.addEventListener('navigate', (event) => {
    if (!el.value || URL.parse(event.destination.url)?.searchParams.get(el.name) !== el.value) return;
    triedGet = true;
    event.preventDefault();
  });
}

/** Fills one part of the step, if its fields are still the ones that were found and all else still holds. */
export function enterPart(request: StepRequest & { part: Part; ids: number[]; value: string }): Problem | '' {
  const { part, ids, value } = request;
  if (ids.length > 1 && ids.length !== value.length) return 'length';
  for (const [i, id] of ids.entries()) {
    const el = elementOf(id);
    if (!(el instanceof HTMLInputElement)) return 'changed';
    el.focus(); // first, since the page may change anything when it hears of that
    const now = signInStep(request);
    if (now.problem || !now[part]?.includes(id)) return now.problem ?? 'changed';
    const text = ids.length > 1 ? value.charAt(i) : value;
    if (el.maxLength >= 0 && text.length > el.maxLength) return 'length';
    if (el.form && routeOf(el.form, submitterOf(el.form)) === 'script') forbidGet(el);
    filled.set(el, part);
    set(el, text);
  }
  return '';
}

/** Whether a field that was filled still shows its value, as until the page has taken the step. */
export const stepWaits = (ids: number[]): boolean =>
  !triedGet && ids.map(elementOf).some((el) => el instanceof HTMLInputElement && el.value && isDrawn(el));

export const sentByGet = (): boolean => triedGet;

const holders = (known: string[]) =>
  deep<HTMLInputElement>(document, 'input').filter(
    (el) => el.value && ((filled.get(el) ?? 'username') !== 'username' || known.includes(el.value)),
  );

/** Resolves once no field holds a secret. Setting a value makes no event. */
export async function secretsGone(known: string[]): Promise<void> {
  while (holders(known).length) await new Promise((resolve) => setTimeout(resolve, 200));
}

/** Empties the fields that hold a secret, with `typed` every password field too, and says whether they stayed empty. */
export async function wipe({ known, typed }: { known: string[]; typed: boolean }): Promise<boolean> {
  const passwords = typed ? deep<HTMLInputElement>(document, 'input[type=password]').filter((el) => el.value) : [];
  const full = new Set([...holders(known), ...passwords]);
  for (const el of full) set(el, '');
  if (full.size) await new Promise((resolve) => setTimeout(resolve));
  if (holders(known).length) return false;
  filled.clear();
  return true;
}

// Tells a sign-in's fields and buttons from a page's others. The probe and the listener for sign-ins by hand share it.
import { closest, shadowOf, squeeze } from './tree';

const USERNAME = /user|log.?in|e.?mail|account|identifier|\buid\b|用户|账号|帐号|邮箱|아이디|이메일/i;
const CODE =
  /(^|[^a-z])(t?otp|2fa|mfa)|one.?time.?(code|pass|pin)|two.?factor|authenticat\w+.?code|verification.?code|动态码|인증.?번호/i;
const SECOND_FACTOR = /authenticat|two.?(factor|step)|2fa|one.?time|verif|\d.digit/i;
const ONWARD = /(sign|log).?(in|on)\b|^(next|continue|submit|verify|confirm|enter|go|ok)\b|登录|下一步|로그인|다음/i;
const ASIDE = /\b(show|hide|reveal|forgot|cancel|back|with|register|create|resend)\b/i;
export const CAPTCHA = /captcha|turnstile/i;

/** The elements under a root that a selector matches, in shadow trees too. */
export function deep<E extends Element>(root: ParentNode, selector: string): E[] {
  const inner = root instanceof Element && shadowOf(root);
  const found = inner ? deep<E>(inner, selector) : [];
  for (const el of root.querySelectorAll('*')) {
    if (el.matches(selector)) found.push(el as E);
    const shadow = shadowOf(el);
    if (shadow) found.push(...deep<E>(shadow, selector));
  }
  return found;
}

/** Whether an element is drawn where scrolling reaches it. A trap for robots is not. */
export function isDrawn(el: Element): boolean {
  const box = el.getBoundingClientRect();
  return (
    el.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    Math.min(box.width, box.height, box.right + scrollX, box.bottom + scrollY, innerWidth, innerHeight) > 4 &&
    !closest(el, (e) => e.hasAttribute('inert'))
  );
}

export const wordsOf = (el: HTMLInputElement): string =>
  [el.name, el.id, el.placeholder, el.ariaLabel, ...Array.from(el.labels ?? [], (label) => label.textContent)].join(
    ' ',
  );

export const declares = (el: Element, token: string): boolean =>
  (el.getAttribute('autocomplete') ?? '').toLowerCase().split(/\s+/).includes(token);

export const isPassword = (el: HTMLInputElement): boolean => el.type === 'password' && !isCode(el);

export const isUsername = (el: HTMLInputElement): boolean =>
  declares(el, 'username') || el.type === 'email' || USERNAME.test(wordsOf(el));

export function isCode(el: HTMLInputElement): boolean {
  const words = wordsOf(el);
  if (CAPTCHA.test(words) || declares(el, 'current-password')) return false;
  if (declares(el, 'one-time-code') || CODE.test(words)) return true;
  // A voucher and a postcode are codes too.
  const plain = /^(code|token)$/i.test(el.name || el.id) || el.maxLength === 1;
  // biome-ignore lint/performance/useDomNodeTextContent: only what a person reads counts, and no script's source
  return plain && SECOND_FACTOR.test(`${document.title} ${document.body?.innerText.slice(0, 2000)}`);
}

/** The fields that a person could type a line into, but for a search. */
export const typable = (root: ParentNode): HTMLInputElement[] =>
  deep<HTMLInputElement>(root, 'input:enabled:not([readonly])').filter(
    (el) =>
      /^(text|email|tel|number|password)$/.test(el.type) &&
      !/^(q|query|search)$/i.test(el.name || el.id) &&
      isDrawn(el),
  );

export const BUTTON = 'button, input[type=submit], input[type=button], input[type=image], [role=button]';

const captionOf = (el: Element): string =>
  squeeze((el instanceof HTMLInputElement ? el.value || el.alt : el.textContent) || el.ariaLabel || '');

/** Whether a button may send a sign-in, and whether it says that it does. */
export const maySend = (el: Element): boolean => captionOf(el) !== '' && !ASIDE.test(captionOf(el));
export const saysOnward = (el: Element): boolean => maySend(el) && ONWARD.test(captionOf(el));

export const buttonsIn = (scope: Element): Element[] => deep(scope, BUTTON).filter((el) => isDrawn(el) && maySend(el));

/** What a field is sent with: its form, or else the least around it that has a button, and a username if one is near. */
export function scopeOf(field: HTMLInputElement): Element {
  const form = field.form ?? closest(field, (el) => el instanceof HTMLFormElement);
  if (form) return form;
  const least =
    closest(field, (el) => buttonsIn(el).some(saysOnward)) ??
    closest(field, (el) => buttonsIn(el).length) ??
    document.documentElement;
  if (!isPassword(field) || typable(least).length > 1) return least;
  return (
    closest(least, (el) => typable(el).some((other) => !other.form && other !== field && isUsername(other))) ?? least
  );
}

/** The fields that are sent with one, itself among them. */
export function fellowsOf(field: HTMLInputElement): HTMLInputElement[] {
  return field.form
    ? typable(document).filter((el) => el.form === field.form)
    : typable(scopeOf(field)).filter((el) => !el.form);
}

/** The fields among some that may be the username: one, unless that is in doubt. */
export function usernamesIn(fields: HTMLInputElement[]): HTMLInputElement[] {
  const plain = fields.filter((el) => el.type !== 'password' && !isCode(el) && !CAPTCHA.test(wordsOf(el)));
  const declared = plain.filter((el) => declares(el, 'username'));
  return [declared, plain.filter(isUsername)].find((some) => some.length) ?? plain;
}

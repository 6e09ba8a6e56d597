// Finds the fields whose values must reach no reply or screenshot, and where those values show.
import { area, boxOf, type Rect, textBoxes } from './geometry';
import { SILENT } from './tree';
import { knownRoots, selectAll } from './watch';

const AUTOCOMPLETE = /\b(current-password|new-password|cc-number|cc-csc|cc-exp)/i;
const NAME = /pass(word|wd|phrase|code)|(card|\bcc)[ _-]?(number|num|no\b)|(^|[^a-z])(pwd|cvv2?|cvc2?|csc)([^a-z]|$)/i;
const TEXTUAL = /^(text|password|tel|number|search)$/;

const secretFields = new WeakSet<Element>();
const values = new Set<string>();

function passesLuhn(digits: string): boolean {
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  return (
    [...digits].reverse().reduce((sum, d, i) => sum + (i % 2 ? (doubled[Number(d)] ?? 0) : Number(d)), 0) % 10 === 0
  );
}

function looksLikeCard(value: string): boolean {
  const digits = value.replace(/[ -]/g, '');
  return /^[2-6]\d{14,15}$/.test(digits) && passesLuhn(digits);
}

/** Whether the element's text is drawn as dots. */
export const isMasked = (el: Element): boolean =>
  getComputedStyle(el).getPropertyValue('-webkit-text-security') !== 'none';

const takesText = (el: Element): el is HTMLInputElement | HTMLTextAreaElement =>
  el instanceof HTMLTextAreaElement || (el instanceof HTMLInputElement && TEXTUAL.test(el.type));

/** Whether a field holds a password or card. Once it has, it stays so: "show password" changes only its type. */
export function isSecret(el: Element): boolean {
  const list = el instanceof HTMLSelectElement; // a card's month and year often are
  if (!list && !takesText(el)) return false;
  const declared =
    el.type === 'password' ||
    AUTOCOMPLETE.test(el.getAttribute('autocomplete') ?? '') ||
    (!list && NAME.test(`${el.name} ${el.id}`)) ||
    isMasked(el);
  if (declared && el.isConnected) secretFields.add(el);
  return secretFields.has(el) || (!list && (values.has(el.value) || looksLikeCard(el.value)));
}

/** Remembers password fields that the page reveals or replaces before anyone has looked. */
export function watchPasswords(): void {
  new MutationObserver((records) => {
    for (const { target, oldValue } of records)
      if (oldValue?.toLowerCase() === 'password') secretFields.add(target as Element);
  }).observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
}

type Field = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

const fields = (): Field[] => knownRoots().flatMap((root) => [...selectAll<Field>(root, 'input, textarea, select')]);

/** The values now in secret fields. A list's is one of a few that the page shows anyway, and is no secret elsewhere. */
export function secretValues(): string[] {
  const found = fields()
    .filter((el) => takesText(el) && el.value && isSecret(el))
    .map((el) => el.value);
  for (const value of found) if (value.length >= 3 && values.size < 200) values.add(value);
  return found;
}

/** Whether a text is nothing but a secret, as when "show password" copies it beside the field. */
export const isSecretText = (text: string): boolean =>
  values.size > 0 && text.trim().length >= 4 && values.has(text.trim());

/** The fields and texts that show a secret in the clear. `known` are those that Cohelm has met on any page. */
export function exposed(known: string[]): (HTMLElement | Text)[] {
  const secrets = [...known, ...secretValues().filter((value) => value.length >= 6)].map((value) =>
    value.replace(/[\s-]/g, ''),
  );
  const tells = (text: string) => {
    const bare = text.replace(/[\s-]/g, '');
    return isSecretText(text) || secrets.some((secret) => bare.includes(secret));
  };
  const found: (HTMLElement | Text)[] = fields().filter(
    (el) => el.value && el.type !== 'password' && (isSecret(el) || tells(el.value)),
  );
  if (!secrets.length && !values.size) return found;
  // A secret may be spread over several nodes, so this descends to the smallest element that has all of it.
  const descend = (el: Element): boolean => {
    if (!tells(el.textContent ?? '')) return false;
    if (SILENT.has(el.localName)) return true;
    const texts = [...el.childNodes].filter((node): node is Text => node instanceof Text && tells(node.data));
    found.push(...texts);
    if (![...el.querySelectorAll(':scope > *')].filter(descend).length && !texts.length && el instanceof HTMLElement)
      found.push(el);
    return true;
  };
  const short = [...values].filter((value) => value.length < 6);
  for (const root of knownRoots()) {
    for (const el of root.querySelectorAll<HTMLElement>('*')) {
      if ((el.parentNode === root && el !== document.documentElement) || el === document.body) descend(el);
      const generated =
        el.hasAttributes() &&
        el.getAttributeNames().some((name) => tells(el.getAttribute(name) ?? '')) &&
        ['::before', '::after'].some((name) => tells(getComputedStyle(el, name).content));
      const whole = short.length > 0 && !el.firstElementChild && isSecretText(el.textContent ?? '');
      if (generated || whole) found.push(el);
    }
    found.push(...[...root.childNodes].filter((node): node is Text => node instanceof Text && tells(node.data)));
  }
  return found;
}

/** The boxes to paint over in a screenshot. */
export const masks = (known: string[]): Rect[] =>
  exposed(known)
    .flatMap((node) => (node instanceof Text ? textBoxes(node) : [boxOf(node)]))
    .filter(area);

let veils: Animation[] = [];

/** Hides exposed secrets while the page is printed, where nothing can be painted over. The DOM is not touched. */
export function veil({ known, on }: { known: string[]; on: boolean }): void {
  for (const animation of veils) animation.cancel();
  const elements = on ? exposed(known).map((node) => (node instanceof Text ? node.parentElement : node)) : [];
  veils = elements.flatMap((el) => el?.animate({ opacity: [0, 0] }, { duration: 60_000 }) ?? []);
}

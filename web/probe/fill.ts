// Readies a field for a value, and reads it back.
import { editorBody, isChecked, isEditor, isField, isReadOnly, optionLabel, roleOf, shownOptions } from './controls';
import { isSecret } from './secrets';
import { elementOf, focused, squeeze, within } from './tree';

/** Mirrors page.field in Go. */
export interface Field {
  kind: 'gone' | 'text' | 'editor' | 'toggle' | 'select' | 'picker' | 'slider' | 'file' | 'none';
  type?: string;
  value?: string;
  selected?: string[];
  checked?: boolean;
  readOnly?: boolean;
  secret?: boolean;
  maxLength?: number;
  focused?: boolean;
  /** Only part of the content is in the page, as in a code editor. */
  partial?: boolean;
  /** A list of suggestions is open for it. */
  suggests?: boolean;
}

// biome-ignore lint/performance/useDomNodeTextContent: an editor's lines are elements, which textContent would run together
const renderedText = (el: Element) => (el as HTMLElement).innerText;

const PICKERS = /^(date|time|month|week|datetime-local|range|color)$/;

/** The field that takes the value: the element, or the only field inside a wrapper with its role. */
function fieldOf(id: number): Element | undefined {
  const el = elementOf(id);
  if (!el || isField(el) || isEditor(el) || !/box$|^spin/.test(roleOf(el)) || isChecked(el) !== undefined) return el;
  const inner = el.querySelectorAll('input:not([type=hidden]), textarea');
  return inner.length === 1 ? inner[0] : el;
}

export function field(id: number): Field {
  const el = fieldOf(id);
  if (!el) return { kind: 'gone' };
  const active = focused();
  const common = {
    suggests: el.ariaExpanded === 'true',
    readOnly: isReadOnly(el),
    secret: isSecret(el),
    focused: !!active && within(active, el),
  };
  const checked = isChecked(el);
  if (checked !== undefined) return { kind: 'toggle', type: roleOf(el), checked };
  if (el instanceof HTMLSelectElement)
    return { ...common, kind: 'select', selected: [...el.selectedOptions].map(optionLabel) };
  const body = editorBody(el);
  if (body) return { ...common, kind: 'editor', partial: true, value: renderedText(body) };
  if (isEditor(el)) return { ...common, kind: 'editor', value: renderedText(el) };
  if (el instanceof HTMLTextAreaElement) return { ...common, kind: 'text', value: el.value, maxLength: el.maxLength };
  if (!(el instanceof HTMLInputElement)) {
    const value = el.getAttribute('aria-valuenow');
    return value === null ? { kind: 'none' } : { ...common, kind: 'slider', value };
  }
  if (roleOf(el) === 'button') return { kind: 'none' };
  const kind = el.type === 'file' ? 'file' : PICKERS.test(el.type) ? 'picker' : 'text';
  return {
    ...common,
    kind,
    type: el.type,
    value: el.value,
    maxLength: el.type === 'number' ? -1 : el.maxLength,
  };
}

/** Gives a field the focus, and with `select` selects its text. */
export function focus({ id, select }: { id: number; select?: boolean }): Field {
  const el = fieldOf(id);
  if (el instanceof HTMLElement) el.focus({ preventScroll: true });
  if (select && (el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) && !editorBody(el)) el.select();
  const active = focused();
  return { ...field(id), focused: !!el && !!active && within(active, el) };
}

/** Offers text to the focused element as a paste. Returns whether the page took it. */
export function paste(text: string): boolean {
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  return !(focused() ?? document).dispatchEvent(
    new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }),
  );
}

export interface Staged {
  problem?: 'format' | 'range' | 'no option' | 'disabled option' | 'one only';
  /** The choices or limits that the field has. */
  detail?: string;
  /** The keys that commit the value. The page hears only of what the last one does. */
  keys?: string[];
  /** What the field will read when it has the value. */
  expect?: string[];
}

let commit: (() => void) | undefined;

/**
 * Readies a native list or picker. Setting one by script gives the page untrusted events, and stepping to the value by
 * keys gives it a change for each step. So one real key makes the browser fire its events, and the wanted value is put
 * in place before the page hears them.
 */
export function stage({ id, values }: { id: number; values: string[] }): Staged {
  const el = fieldOf(id);
  if (!(el instanceof HTMLSelectElement || el instanceof HTMLInputElement)) return { problem: 'format' };
  const plan = el instanceof HTMLSelectElement ? planList(el, values) : planPicker(el, values[0] ?? '');
  if (!('set' in plan)) return plan;

  const root = el.getRootNode() === document ? window : el.getRootNode();
  const done = new AbortController();
  const options = { capture: true, signal: done.signal };
  const fired = new Set<string>();
  let pressed = 0;
  addEventListener('keydown', () => pressed++, options);
  for (const type of ['keydown', 'keypress', 'keyup'])
    addEventListener(type, (event) => event.stopImmediatePropagation(), options);
  for (const type of ['input', 'change']) {
    const arrive = (event: Event) => {
      if (event.target !== el) return;
      if (pressed < plan.keys.length) return event.stopImmediatePropagation();
      if (!fired.size) plan.set();
      fired.add(type);
    };
    root.addEventListener(type, arrive, options);
  }
  commit = () => {
    done.abort();
    if (!fired.size) plan.set();
    // A colour well has no key that changes it.
    for (const type of ['input', 'change'])
      if (!fired.has(type)) el.dispatchEvent(new Event(type, { bubbles: true, composed: type === 'input' }));
  };
  plan.prepare();
  el.focus({ preventScroll: true });
  return { keys: plan.keys, expect: plan.expect };
}

/** Ends what `stage` began. */
export function unstage(): void {
  commit?.();
  commit = undefined;
}

interface Plan {
  keys: string[];
  expect: string[];
  /** Puts the field where the key will change it. */
  prepare(): void;
  set(): void;
}

function planList(select: HTMLSelectElement, labels: string[]): Plan | Staged {
  const options = shownOptions(select);
  const loose = (text: string) => squeeze(text).normalize('NFC').toLowerCase().replace(/[‘’]/g, "'");
  const detail = options
    .slice(0, 300)
    .map((option) => JSON.stringify(optionLabel(option)))
    .join(', ');
  if (labels.length !== 1 && !select.multiple) return { problem: 'one only' };
  const wanted: HTMLOptionElement[] = [];
  for (const label of labels) {
    const option =
      options.find((o) => optionLabel(o) === label) ??
      options.find((o) => loose(optionLabel(o)) === loose(label)) ??
      options.find((o) => o.value === label);
    if (!option) return { problem: 'no option', detail };
    if (option.matches(':disabled')) return { problem: 'disabled option', detail };
    wanted.push(option);
  }
  const [first, second] = options.filter((option) => !option.matches(':disabled'));
  // On macOS the arrows open a menu of the system's, but a letter still chooses.
  const letter = navigator.userAgent.includes('Mac OS') && second ? [...optionLabel(second)][0] : undefined;
  return {
    keys: [letter ?? 'ArrowDown'],
    expect: options.filter((option) => wanted.includes(option)).map(optionLabel),
    prepare: () => {
      select.selectedIndex = first?.index ?? -1;
    },
    set: () => {
      select.selectedIndex = wanted[0]?.index ?? -1;
      for (const option of wanted) option.selected = true;
    },
  };
}

/** The keys that lead to a date's day, the one part that narrow limits leave free to change. */
function toDay(input: HTMLInputElement): string[] {
  const parts = new Intl.DateTimeFormat().formatToParts().filter(({ type }) => type !== 'literal');
  return input.type === 'date'
    ? Array(
        Math.max(
          0,
          parts.findIndex(({ type }) => type === 'day'),
        ),
      ).fill('ArrowRight')
    : [];
}

function planPicker(input: HTMLInputElement, value: string): Plan | Staged {
  // A copy shows what the browser would make of the value, and leaves the field as it is.
  const trial = document.createElement('input');
  for (const name of ['type', 'min', 'max', 'step'])
    if (input.hasAttribute(name)) trial.setAttribute(name, input.getAttribute(name) ?? '');
  if (input.type === 'range' && !input.min) trial.min = '0';
  trial.value = value;
  const detail = ['min', 'max', 'step']
    .flatMap((name) => (input.hasAttribute(name) ? `${name} ${input.getAttribute(name)}` : []))
    .join(', ');
  if (
    input.type === 'range'
      ? !value.trim() || Number(trial.value) !== Number(value)
      : trial.validity.rangeOverflow || trial.validity.rangeUnderflow
  ) {
    return { problem: 'range', detail };
  }
  if (input.type === 'color' ? trial.value !== value.toLowerCase() : value && !trial.value)
    return { problem: 'format' };
  const set = () => {
    if (input.value !== trial.value) input.value = trial.value;
  };
  // A date field drops its change event if a script sets it meanwhile, so it steps away from the value and back.
  if (input.type !== 'range')
    return {
      keys: value ? [...toDay(input), 'ArrowUp', 'ArrowDown'] : ['Backspace'],
      expect: [trial.value],
      prepare: value ? set : () => {},
      set,
    };
  return {
    keys: [input.valueAsNumber > Number(trial.min) ? 'Home' : 'End'],
    expect: [trial.value],
    prepare: () => {},
    set,
  };
}

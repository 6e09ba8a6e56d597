// What kind of control an element is, and the state that it is in.
import { boxOf, height, width } from './geometry';
import { isSecret } from './secrets';
import { closest, cut, focused, lineage, parentOf, squeeze } from './tree';

/** Elements that the page listens to for presses. Only the browser knows, so Cohelm hands them in. */
export const listening = new WeakSet<Element>();

const ROLES = new Set([
  ...[
    'button',
    'link',
    'checkbox',
    'radio',
    'switch',
    'tab',
    'option',
    'menuitem',
    'menuitemcheckbox',
    'menuitemradio',
  ],
  ...['treeitem', 'textbox', 'searchbox', 'combobox', 'slider', 'spinbutton'],
]);

const INPUT_ROLES: Record<string, string> = {
  button: 'button',
  submit: 'button',
  reset: 'button',
  image: 'button',
  checkbox: 'checkbox',
  radio: 'radio',
  range: 'slider',
  number: 'spinbutton',
  search: 'searchbox',
  file: 'file',
  color: 'color',
  date: 'date',
  time: 'time',
  month: 'month',
  week: 'week',
  'datetime-local': 'datetime',
};

export const explicitRole = (el: Element): string => el.getAttribute('role')?.trim().split(' ')[0] ?? '';

/** Whether the element is the root of something that takes typing without being a form field. */
export function isEditor(el: Element): boolean {
  if (!(el instanceof HTMLElement)) return false;
  if (el === document.documentElement) return false; // in design mode, the body is the editor
  return (
    (el.isContentEditable && (el === document.body || !el.parentElement?.isContentEditable)) ||
    ('editContext' in el && !!el.editContext)
  );
}

export const isField = (el: Element): el is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement =>
  el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement || el instanceof HTMLSelectElement;

export const isButtonInput = (el: Element): el is HTMLInputElement =>
  el instanceof HTMLInputElement && INPUT_ROLES[el.type] === 'button';

/** The role that the element's markup gives it as a control, or ''. */
export function roleOf(el: Element): string {
  const role = explicitRole(el);
  if (el instanceof HTMLSelectElement) return el.multiple || el.size > 1 ? 'listbox' : 'combobox';
  if (ROLES.has(role)) return role;
  if (el instanceof HTMLInputElement) return el.type === 'hidden' ? '' : (INPUT_ROLES[el.type] ?? 'textbox');
  switch (el.localName) {
    case 'a':
      return el.hasAttribute('href') ? 'link' : '';
    case 'button':
    case 'summary':
      return 'button';
    case 'textarea':
      return 'textbox';
    default:
      return isEditor(el) ? 'textbox' : '';
  }
}

/** Whether the control's content is its value, and so not its name. */
export const holdsValue = (el: Element): boolean =>
  (isField(el) && !isButtonInput(el)) ||
  isEditor(el) ||
  /^(textbox|searchbox|slider|spinbutton)$/.test(explicitRole(el));

const NO_LABELS: Element[] = [];

export function labelsOf(el: Element): Element[] {
  const ids = el.getAttribute('aria-labelledby');
  // `labels` searches the document, so it is spared where no label can point at the field.
  const labelled = (isField(el) || el instanceof HTMLButtonElement) && (el.id || el.closest('label'));
  if (!ids && !labelled) return NO_LABELS;
  const root = el.getRootNode() as Document | ShadowRoot;
  const named = ids?.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []) ?? [];
  return (named.length || !labelled ? named : [...(el.labels ?? [])]).filter((label) => label !== el);
}

export const isDisabled = (el: Element): boolean =>
  el.matches(':disabled') || !!closest(el, (e) => e.getAttribute('aria-disabled') === 'true');

export const isReadOnly = (el: Element): boolean =>
  ((el instanceof HTMLInputElement || el instanceof HTMLTextAreaElement) && el.readOnly) ||
  el.getAttribute('aria-readonly') === 'true';

/** Whether a checkable control is checked; undefined for any other. */
export function isChecked(el: Element): boolean | undefined {
  if (el instanceof HTMLInputElement && (el.type === 'checkbox' || el.type === 'radio')) return el.checked;
  const state = el.getAttribute('aria-checked') ?? el.getAttribute('aria-pressed');
  return state === null && !/checkbox|radio|switch/.test(explicitRole(el)) ? undefined : state === 'true';
}

export const optionLabel = (option: HTMLOptionElement): string => squeeze(option.label);

export const shownOptions = (select: HTMLSelectElement): HTMLOptionElement[] =>
  [...select.options].filter(
    (option) =>
      ![option, option.closest('optgroup')].some((el) => el && (el.hidden || getComputedStyle(el).display === 'none')),
  );

/** The value of a form field or slider as a person reads it. Secrets have none. */
export function fieldValue(el: Element): string {
  if (isSecret(el)) return '';
  if (el instanceof HTMLSelectElement) return [...el.selectedOptions].map(optionLabel).join(', ');
  if (!isField(el)) return /^-?[\d.]{1,20}$/.exec(el.getAttribute('aria-valuenow') ?? '')?.[0] ?? '';
  if (el instanceof HTMLInputElement && el.type === 'file')
    return [...(el.files ?? [])].map((file) => file.name).join(', ');
  return isButtonInput(el) || isChecked(el) !== undefined ? '' : el.value;
}

export function statesOf(el: Element): string[] {
  const states: string[] = [];
  const aria = (name: string) => el.getAttribute(`aria-${name}`);
  if (isSecret(el)) states.push('secret', (el as HTMLInputElement).value ? 'filled' : 'empty');
  const checked = isChecked(el);
  if (aria('checked') === 'mixed' || (el instanceof HTMLInputElement && el.indeterminate)) states.push('mixed');
  else if (aria('pressed') !== null) states.push(checked ? 'pressed' : 'unpressed');
  else if (checked !== undefined) states.push(checked ? 'checked' : 'unchecked');
  const parent = el.parentElement;
  const expanded =
    el.localName === 'summary' && parent instanceof HTMLDetailsElement ? String(parent.open) : aria('expanded');
  if (expanded) states.push(expanded === 'true' ? 'expanded' : 'collapsed');
  if (aria('selected') === 'true') states.push('selected');
  if (aria('current') && aria('current') !== 'false') states.push('current');
  if (isDisabled(el)) states.push('disabled');
  if (isReadOnly(el)) states.push('readonly');
  if ((isField(el) && el.required) || aria('required') === 'true') states.push('required');
  if (aria('invalid') === 'true' || (isField(el) && el.matches(':user-invalid'))) states.push('invalid');
  if (el instanceof HTMLInputElement && el.type === 'range')
    states.push(`${Number(el.min || 0)}..${Number(el.max || 100)}`);
  if (el instanceof HTMLSelectElement && el.multiple) states.push('multiple');
  return states;
}

/** The browser's own complaint about the focused field, which it shows in a bubble when a form is refused. A
 * message of the page's is left out: nothing says that it was ever shown. */
export function complaint(): string {
  const el = focused();
  return el && isField(el) && !isSecret(el) && el.matches(':user-invalid') && !el.validity.customError
    ? cut(el.validationMessage, 200)
    : '';
}

/**
 * The visible body of a code editor or terminal, given the hidden element that takes its typing. Such an element is
 * positioned at the caret inside a box that clips it.
 */
export function editorBody(el: Element): Element | undefined {
  if (!(el instanceof HTMLTextAreaElement || (isEditor(el) && !el.textContent))) return undefined;
  if (el.ariaHidden === 'true') return undefined;
  const style = getComputedStyle(el);
  const box = boxOf(el);
  const tucked =
    Number.parseInt(style.zIndex, 10) < 0 || style.opacity === '0' || width(box) < 12 || height(parentBox(el)) < 2;
  if (style.position !== 'absolute' || style.visibility !== 'visible' || !tucked) return undefined;
  return [...lineage(el)].slice(1, 4).find((body) => {
    const size = boxOf(body);
    return (
      width(size) > 40 && height(size) > 12 && body !== document.body && getComputedStyle(body).position !== 'static'
    );
  });
}

const parentBox = (el: Element) => boxOf(parentOf(el) ?? el);

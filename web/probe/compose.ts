// Turns a walk into evidence: a tree of what a person can see. Cohelm puts it into words.
import { isClickable } from './clickable';
import type { Colour } from './colour';
import {
  editorBody,
  explicitRole,
  fieldValue,
  holdsValue,
  isButtonInput,
  isField,
  labelsOf,
  optionLabel,
  roleOf,
  shownOptions,
  statesOf,
} from './controls';
import { type FrameView, frameView } from './frames';
import { area, height, type Rect, width } from './geometry';
import { type Mark, markOf } from './identity';
import { accessibleName } from './name';
import { isSecretText } from './secrets';
import type { Reading, Run, Sight, Unseen } from './sight';
import { noteBox } from './stillness';
import { closest, cut, idOf, parentOf, shadowOf, squeeze } from './tree';
import { isRun, type Visit, type Walk } from './walk';

/** Mirrors evidence.Node in Go, which documents the fields. */
export interface Item {
  kind:
    | 'text'
    | 'block'
    | 'heading'
    | 'item'
    | 'pre'
    | 'code'
    | 'quote'
    | 'table'
    | 'row'
    | 'cell'
    | 'control'
    | 'region'
    | 'frame'
    | 'match';
  text?: string;
  children?: Item[];
  level?: number;
  span?: [number, number];
  id?: number;
  role?: string;
  name?: string;
  inferred?: boolean;
  value?: string;
  options?: string[];
  states?: string[];
  href?: string;
  mark?: Mark;
  box?: Rect;
  frame?: FrameView & { backdrop: Colour | null };
}

export interface ComposeOptions {
  /** Only what is on screen now. */
  inView: boolean;
  strict: boolean;
  boxes: boolean;
  /** Field values whole, for reading. */
  full: boolean;
  /** The subtrees to report; all that was walked if there are none. Each is wrapped as a match if `matches`. */
  roots?: Set<Node>;
  matches: boolean;
  /** Ancestors of the roots that begin here, and so are announced. */
  announce(el: Element): boolean;
}

const NAME_LIMIT = 160;
const INFERRED_LIMIT = 60;
const VALUE_LIMIT = 300;
/** Below this scale, ordinary text in a frame is too small to read. */
const SMALLEST_SCALE = 0.2;
/** Stands for a <br>, which unlike the edge of a block can make an empty line. */
const LINE_BREAK = '\u2028';
const SPACE: Item = { kind: 'text', text: ' ' };
const BREAK: Item = { kind: 'block' };
const WORDS = /[\p{L}\p{N}]/u;
/** Fields that are commonly made invisible and laid over, or replaced by, a drawing of themselves. */
const REDRAWN = 'input:is([type=checkbox], [type=radio], [type=file], [type=range]), select';

const isBlock = ({ place }: Visit) => !/^(inline|ruby|math)/.test(place.display) && place.style.display !== 'contents';

export class Composer {
  unseen = 0;
  private readonly readings = new Map<Run, Reading>();
  private previous?: Rect;

  constructor(
    private readonly walk: Walk,
    private readonly sight: Sight,
    private readonly options: ComposeOptions,
  ) {}

  compose(top: Visit): Item[] {
    return this.element(top, { reported: !this.options.roots, insideControl: false, spoken: false });
  }

  private present(verdict: Unseen | undefined): boolean {
    return !verdict || (verdict === 'away' && !this.options.inView);
  }

  private read(run: Run): Reading {
    let reading = this.readings.get(run);
    if (!reading) {
      reading = /\S/.test(run.text) ? this.sight.read(run) : { text: run.text, inView: run.text };
      if (reading.text && (isSecretText(run.text) || run.style.getPropertyValue('-webkit-text-security') !== 'none')) {
        reading = { text: '[secret]', inView: reading.inView && '[secret]' };
      }
      this.readings.set(run, reading);
    }
    return reading;
  }

  /** A space where two runs stand apart though no white space separates them. */
  private gap({ boxes }: Run): string {
    const [before, first] = [this.previous, boxes[0]];
    this.previous = boxes.at(-1) ?? before;
    return before && first && first.left - before.right > 3 ? ' ' : '';
  }

  /** The legible text of an element, in or out of view, without that of the controls that `skip` names.
   * `typed` leaves out generated content, which in an editor is a placeholder. */
  private textOf(visit: Visit | undefined, skip: (el: Element) => unknown, typed = false): string {
    const parts = (visit?.children ?? []).map((child) => {
      if (isRun(child)) return typed && !child.node ? '' : this.gap(child) + this.read(child).text;
      const text = skip(child.place.el) ? ' ' : this.textOf(child, skip, typed);
      if (child.place.el.localName === 'br') return LINE_BREAK;
      return isBlock(child) ? `\n${text}\n` : text;
    });
    return parts.join('');
  }

  private run(run: Run, state: State): Item[] {
    const { roots, matches, inView } = this.options;
    const isRoot = !!run.node && !!roots?.has(run.node);
    if (!state.reported && !isRoot) return [];
    const reading = this.read(run);
    if (reading.withheld && WORDS.test(run.text)) this.unseen++;
    const shown = inView ? reading.inView : reading.text;
    if (!shown || state.spoken) return [];
    const keepsLines = run.style.getPropertyValue('white-space-collapse') !== 'collapse';
    const text = this.gap(run) + (keepsLines ? shown : shown.replace(/[ \t\n\r\f]+/g, ' '));
    const item: Item = { kind: 'text', text };
    return isRoot && matches ? [{ kind: 'match', id: idOf(run.place.el), children: [item] }] : [item];
  }

  private children(visit: Visit, state: State): Item[] {
    const items: Item[] = [];
    for (const child of inReadingOrder(visit.children)) {
      for (const item of isRun(child) ? this.run(child, state) : this.element(child, state)) {
        const last = items.at(-1);
        if (item.kind === 'text' && last?.kind === 'text')
          items[items.length - 1] = { kind: 'text', text: `${last.text}${item.text}` };
        else items.push(item);
      }
    }
    return items;
  }

  private element(visit: Visit, outer: State): Item[] {
    const { el } = visit.place;
    const isRoot = !!this.options.roots?.has(el);
    const state = isRoot ? { ...outer, reported: true } : outer;
    if (el.localName === 'br') return state.reported && !state.spoken ? [BREAK] : [];
    if (state.reported && foldsText(visit)) this.unseen++;
    const items = (state.reported && this.interactive(visit, state)) || this.structure(visit, state);
    return isRoot && this.options.matches ? [{ kind: 'match', id: idOf(el), children: items }] : items;
  }

  private interactive(visit: Visit, state: State): Item[] | undefined {
    const { place } = visit;
    const { el } = place;
    if (el.matches('iframe, frame, object, embed')) return this.frame(visit);
    if (el instanceof HTMLLabelElement && el.control) return this.label(visit, el.control, state);
    if (el instanceof HTMLProgressElement || el instanceof HTMLMeterElement) {
      return this.present(this.sight.box(place)) ? [{ kind: 'text', text: ` (${el.value} of ${el.max}) ` }] : [];
    }
    const sizeable =
      /^(canvas|video|audio)$/.test(el.localName) &&
      area(place.box) > 2500 &&
      !closest(el, (e) => e.ariaHidden === 'true');
    const role =
      roleOf(el) ||
      (sizeable ? el.localName : !place.scrolls && isClickable(visit, state.insideControl) ? 'clickable' : '');
    if (!role || (isField(el) && el.ariaHidden === 'true' && el.tabIndex < 0 && !el.matches(REDRAWN) && !el.value))
      return undefined;
    const verdict = this.verdict(visit);
    if (verdict && verdict !== 'away' && !el.matches(REDRAWN) && isField(el) && fieldValue(el)) this.unseen++;
    if (!this.present(verdict)) return isField(el) ? [] : undefined;
    return this.control(el, visit, role, state);
  }

  /** Judges a control by its box or, where that is empty, by its content. */
  private verdict(visit: Visit): Unseen | undefined {
    const { place } = visit;
    const body = editorBody(place.el);
    const verdict = this.sight.box(((body && this.walk.visits.get(body)) || visit).place);
    const overlaid = verdict === 'transparent' && place.el.matches(REDRAWN) && (visit.parent?.place.opacity ?? 0) > 0.5;
    if (overlaid) return width(place.box) >= 8 && height(place.box) >= 8 ? this.sight.position(place) : verdict;
    if (verdict !== 'too small' && place.style.display !== 'contents') return verdict;
    const inner = visit.children.map((child) =>
      isRun(child) ? (this.read(child).inView.trim() ? undefined : 'too small') : this.verdict(child),
    );
    return inner.includes(undefined) ? undefined : inner.includes('away') ? 'away' : 'too small';
  }

  /** A label is said as its control's name. It stands in for a control that is drawn by the label alone. */
  private label(visit: Visit, control: HTMLElement, state: State): Item[] | undefined {
    const own = this.walk.visits.get(control);
    const text = this.textOf(visit, holdsValue);
    const quiet = { ...state, spoken: state.spoken || squeeze(text).length <= NAME_LIMIT };
    const verdict = own ? this.verdict(own) : 'not rendered';
    if (this.present(verdict))
      return labelsOf(control).includes(visit.place.el) && holdsOrChecks(control)
        ? this.structure(visit, quiet)
        : undefined;
    const standsIn = verdict !== 'away' && control.matches(REDRAWN) && (own || !control.checkVisibility());
    if (!standsIn || !(text.trim() || visit.paints) || !this.present(this.verdict(visit))) return undefined;
    return [this.describe(control, visit, roleOf(control), squeeze(text)), ...this.structure(visit, quiet)];
  }

  private control(el: Element, visit: Visit, role: string, state: State): Item[] | undefined {
    const labels = labelsOf(el).map((label) => this.textOf(this.walk.visits.get(label), holdsValue));
    const label = squeeze(labels.join(' '));
    const content = isField(el)
      ? this.fieldText(visit)
      : this.textOf(visit, holdsValue(el) ? () => false : roleOf, holdsValue(el));
    if (holdsValue(el) || (role === 'combobox' && label)) {
      const placeholder =
        isField(el) || content.trim() ? this.placeholder(visit) : squeeze(this.textOf(visit, () => false));
      const item = this.describe(el, visit, role, label || placeholder);
      const value = isField(el) ? content : linesOf(content) || fieldValue(el);
      if (value && !editorBody(el)) item.value = this.options.full ? value : cut(value, VALUE_LIMIT);
      return [item];
    }
    const own = squeeze(content);
    const inner = this.children(visit, { ...state, insideControl: true, spoken: own.length <= NAME_LIMIT });
    // A link whose words are all withheld, and that draws nothing else, is not there for a person.
    if (!own && !label && !visit.paints && squeeze(el.textContent ?? '') && !bordered(visit)) return inner;
    const item = this.describe(el, visit, role, own.length > NAME_LIMIT ? cut(own, INFERRED_LIMIT) : own || label);
    if (inner.length) item.children = inner;
    return isBlock(visit) ? [{ kind: 'block', children: [item] }] : [item];
  }

  private fieldText(visit: Visit): string {
    const { el, style } = visit.place;
    const text = isButtonInput(el) ? el.value || { submit: 'Submit', reset: 'Reset' }[el.type] || '' : fieldValue(el);
    const drawnElsewhere =
      el.matches('[type=color], [type=range], [type=file]') || (el.matches('select') && style.opacity === '0');
    if (!text || drawnElsewhere || this.sight.lettered(visit.place, style)) return text;
    this.unseen++;
    return '';
  }

  private placeholder(visit: Visit): string {
    const { el } = visit.place;
    const text = isField(el) ? squeeze(el.getAttribute('placeholder') ?? '') : '';
    if (!text || this.sight.lettered(visit.place, getComputedStyle(el, '::placeholder'))) return text;
    this.unseen++;
    return '';
  }

  private describe(el: Element, visit: Visit, role: string, name: string): Item {
    const item: Item = { kind: 'control', id: idOf(el), role, name: cut(name, NAME_LIMIT), mark: markOf(el) };
    // A glyph from an icon font says nothing to a model.
    if (!WORDS.test(name)) this.infer(item, el, /^[\p{Co}\s]*$/u.test(name) ? '' : name);
    const states = statesOf(el);
    if (states.length) item.states = states;
    if (el instanceof HTMLSelectElement && Number.parseFloat(getComputedStyle(el).fontSize) >= 4)
      item.options = shownOptions(el)
        .map((option) => cut(optionLabel(option), INFERRED_LIMIT))
        .slice(0, 500);
    if (el instanceof HTMLAnchorElement && el.href) item.href = cut(el.href, 500);
    if (this.options.boxes) item.box = visit.place.box;
    noteBox(visit.place.el, visit.place.box);
    return item;
  }

  /** Lets the accessible name stand in where nothing visible names an element. */
  private infer(item: Item, el: Element, visible: string): void {
    const fromContent = item.kind === 'control' && !holdsValue(el);
    const inner = () => el.querySelector('[aria-label], [alt], [title], title');
    const hint = (e: Element | null) =>
      e &&
      (['aria-label', 'alt', 'title'].map((n) => e.getAttribute(n)).find(Boolean) ??
        (e.localName === 'title' ? e.textContent : ''));
    const name = this.options.strict
      ? ''
      : squeeze(accessibleName(el) || hint(el) || (fromContent && hint(inner())) || '');
    // A placeholder that could be read would have been the name already.
    const unreadable = isField(el) && !hint(el) && name === squeeze(el.getAttribute('placeholder') ?? '');
    if (WORDS.test(name) && !unreadable) Object.assign(item, { name: cut(name, INFERRED_LIMIT), inferred: true });
    else item.name = visible;
  }

  private frame(visit: Visit): Item[] {
    const verdict = this.sight.box(visit.place);
    const view = this.present(verdict) && frameView(visit.place, this.sight.scene);
    if (view && view.scale >= SMALLEST_SCALE) return [{ kind: 'frame', id: idOf(visit.place.el), frame: view }];
    if (view || (verdict && verdict !== 'away')) this.unseen++;
    return [];
  }

  private structure(visit: Visit, state: State): Item[] {
    const { place } = visit;
    const { el, display } = place;
    const children = this.children(visit, state);
    const role = explicitRole(el);
    const announced = state.reported || this.options.announce(el);
    if (el.localName === 'td' || el.localName === 'th' || /^(cell|gridcell|columnheader|rowheader)$/.test(role)) {
      const span: [number, number] = el instanceof HTMLTableCellElement ? [el.colSpan, el.rowSpan] : [1, 1];
      return children.length || announced ? [{ kind: 'cell', children, span }] : [];
    }
    if (!children.some((item) => item.kind !== 'text' || item.text?.trim()))
      return isBlock(visit) && state.reported && !state.spoken ? [BREAK] : children;
    if (state.spoken) return children;

    let item: Item = { kind: 'block', children };
    const heading =
      /^h([1-6])$/.exec(el.localName)?.[1] ?? (role === 'heading' && (el.getAttribute('aria-level') ?? '2'));
    if (heading) item = { kind: 'heading', level: Number(heading) || 2, children };
    else if (el.localName === 'tr' || role === 'row') item.kind = 'row';
    else if (el.localName === 'pre') item.kind = 'pre';
    else if (el.localName === 'blockquote') item.kind = 'quote';
    else if (el.localName === 'li' && announced) item = { kind: 'item', level: ordinal(el), children };
    else if (isTable(el, role))
      item = announced ? this.region(visit, 'table', 'table', children) : { kind: 'table', children };
    else if (el.localName === 'code' && display === 'inline') item.kind = 'code';
    else if (!isBlock(visit) && !place.scrolls)
      return display === 'inline' || place.style.display === 'contents' ? children : [SPACE, ...children, SPACE];
    else if (children.length === 1 && children[0]?.kind === 'block') item = children[0];

    const dialog = el.localName === 'dialog' || role === 'dialog' || role === 'alertdialog';
    if (!announced || !(dialog || place.scrolls)) return [item];
    return [
      this.region(
        visit,
        'region',
        dialog ? 'dialog' : /^(listbox|grid|tree|menu|list|log)$/.test(role) ? role : 'scroller',
        [item],
      ),
    ];
  }

  private region({ place }: Visit, kind: 'table' | 'region', role: string, children: Item[]): Item {
    const { el } = place;
    const label = squeeze(
      labelsOf(el)
        .map((e) => this.textOf(this.walk.visits.get(e), holdsValue))
        .join(' '),
    );
    const item: Item = { kind, id: idOf(el), role, name: cut(label, NAME_LIMIT), children };
    if (!label && el.hasAttribute('aria-label')) this.infer(item, el, '');
    if (kind === 'region' && place.scrolls) item.states = scrollStates(place.flow.port.travel, el);
    if (role === 'dialog' && el.matches(':modal, [aria-modal=true]')) item.states = ['modal', ...(item.states ?? [])];
    if (el instanceof HTMLTableElement && kind === 'table')
      item.states = [`${el.rows.length} row${el.rows.length === 1 ? '' : 's'}`];
    if (this.options.boxes) item.box = place.box;
    return item;
  }
}

interface State {
  /** Inside one of the roots. */
  reported: boolean;
  insideControl: boolean;
  /** Its text has been said as a control's name. */
  spoken: boolean;
}

const linesOf = (text: string): string =>
  text
    .replace(/\n+/g, '\n')
    .replace(/\u2028\n?/g, '\n')
    .trim();

const holdsOrChecks = (el: Element) => holdsValue(el) || !squeeze(el.textContent ?? '');

/** Whether the element has text that the walk leaves out, because the browser does not lay it out. */
function foldsText({ place: { el, style }, children }: Visit): boolean {
  const worded = (node: Node) => WORDS.test(node.textContent ?? '');
  if (el instanceof HTMLDetailsElement && !el.open)
    return [...el.childNodes].some((node) => node.nodeName !== 'SUMMARY' && worded(node));
  const shadow = shadowOf(el);
  if (shadow) return !shadow.querySelector('slot') && worded(el);
  if (el instanceof HTMLSelectElement) return shownOptions(el).length < el.length;
  return !children.length && (el.localName === 'canvas' || style.contentVisibility === 'hidden') && worded(el);
}

export const bordered = ({ place }: Visit) => Number.parseFloat(place.style.borderTopWidth) > 0;

function isTable(el: Element, role: string): boolean {
  if (/^(table|grid|treegrid)$/.test(role)) return true;
  return el instanceof HTMLTableElement && role !== 'presentation' && role !== 'none' && !el.querySelector('table');
}

/** The number of an ordered list's item, or 0. */
function ordinal(el: Element): number {
  const list = parentOf(el);
  if (!(list instanceof HTMLOListElement) || list.childElementCount > 2000) return 0;
  return (el as HTMLLIElement).value || list.start + [...list.children].indexOf(el);
}

function scrollStates(travel: Rect, el: Element): string[] {
  const along = (word: string, before: number, size: number, after: number) =>
    before + after > 1
      ? [`${word} ${Math.round(before)}-${Math.round(before + size)} of ${Math.round(before + size + after)} px`]
      : [];
  return [
    ...along('view', travel.top, el.clientHeight, travel.bottom),
    ...along('across', travel.left, el.clientWidth, travel.right),
  ];
}

/** Virtual lists and editors reuse positioned rows in any order, so those are read from the top down. */
function inReadingOrder(children: (Visit | Run)[]): (Visit | Run)[] {
  if (children.length < 2 || !children.every((child) => !isRun(child) && child.place.position === 'absolute'))
    return children;
  return children.toSorted((a, b) => a.place.box.top - b.place.box.top);
}

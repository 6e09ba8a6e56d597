// The text that the person has selected in this frame.
import { selectedText } from './guard';
import { Legible, secretFields } from './legible';
import type { Outer } from './look';
import { closest, cut, focused, idOf, lineage, within } from './tree';
import { knownRoots } from './watch';

const LONGEST_COPY = 200_000;
const LONGEST_SENT = 4000;

/** Mirrors page.selected in Go. `id` is the element around the selection, and 0 where there is none. */
interface Selected {
  id: number;
  text?: string;
  inView?: string;
  secret?: boolean;
}

/** The selection as the person would copy it. */
export const copied = (): string => selectedText().slice(0, LONGEST_COPY);

function selectedRange(): Range | undefined {
  const open = knownRoots().filter((root) => root instanceof ShadowRoot);
  for (const el of lineage(focused() ?? document)) if (el.shadowRoot) open.push(el.shadowRoot);
  // A range has both ends in one tree. Without the roots, the browser moves an end out to its host.
  for (const shadowRoots of [open, []]) {
    const [ends] = getSelection()?.getComposedRanges({ shadowRoots }) ?? [];
    if (!ends || ends.collapsed || ends.startContainer.getRootNode() !== ends.endContainer.getRootNode()) continue;
    const range = new Range();
    range.setStart(ends.startContainer, ends.startOffset);
    range.setEnd(ends.endContainer, ends.endOffset);
    return range;
  }
  return undefined;
}

function inField(field: HTMLInputElement | HTMLTextAreaElement, known: string[], outer: Outer): Selected {
  if (field.selectionStart !== null && field.selectionStart === field.selectionEnd) return { id: 0 };
  const legible = new Legible(field, known, outer);
  if (legible.holdsSecret()) return { id: idOf(field), secret: true };
  const { text, inView } = legible.value(
    cut(field.selectionStart === null ? String(getSelection()) : selectedText(), LONGEST_SENT),
  );
  return { id: text ? idOf(field) : 0, text, inView };
}

/** The selection as an agent may have it: without the text in it that nobody sees. */
export function selected({ known, outer }: { known: string[]; outer: Outer }): Selected {
  const field = focused();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return inField(field, known, outer);
  const range = selectedRange();
  const around = range && closest(range.commonAncestorContainer, () => true);
  if (!range || !around) return { id: 0 };
  const tree = range.startContainer.getRootNode();
  const covers = (node: Node): boolean => {
    const root = node.getRootNode();
    return root === tree ? range.intersectsNode(node) : root instanceof ShadowRoot && covers(root.host);
  };
  const id = idOf(around);
  if (secretFields(around).some(covers)) return { id, secret: true };

  const legible = new Legible(around, known, outer);
  let [text, inView] = ['', ''];
  let last: Element | undefined;
  // A range can reach past its last word, as after a triple click, so this is the element around the words.
  let holder: Element | undefined;
  for (const [node, { text: whole, line, run }] of legible.texts) {
    if (!whole || !covers(node)) continue;
    const from = node === range.startContainer ? range.startOffset : 0;
    const to = node === range.endContainer ? range.endOffset : node.length;
    if (from < to && legible.shows(node)) return { id, secret: true };
    const chosen = legible.stretch(run, from, to);
    const keepsLines = getComputedStyle(line).getPropertyValue('white-space-collapse') !== 'collapse';
    const laidOut = (part: string) => (last === line ? '' : '\n') + (keepsLines ? part : part.replace(/\s+/g, ' '));
    text += laidOut(chosen.text);
    if (chosen.inView) inView += laidOut(chosen.inView);
    if ((chosen.withheld ? /[^\s…]/ : /\S/).test(chosen.text))
      holder = closest(holder ?? node, (el) => within(node, el));
    last = line;
  }
  const tidy = (lines: string) => cut(lines.replace(/\n( *\n)+/g, '\n').trim(), LONGEST_SENT);
  return { id: holder ? idOf(holder) : 0, text: tidy(text), inView: tidy(inView) };
}

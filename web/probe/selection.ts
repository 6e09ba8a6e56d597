// The text that the person has selected in this frame.
import { selectedText } from './guard';
import { Legible, secretFields } from './legible';
import { isSecret } from './secrets';
import { closest, cut, focused, idOf, lineage } from './tree';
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

function inField(field: HTMLInputElement | HTMLTextAreaElement, known: string[]): Selected {
  if (field.selectionStart !== null && field.selectionStart === field.selectionEnd) return { id: 0 };
  if (isSecret(field) || new Legible(field, known).holdsSecret()) return { id: idOf(field), secret: true };
  const text = cut(field.selectionStart === null ? String(getSelection()) : selectedText(), LONGEST_SENT);
  return { id: text ? idOf(field) : 0, text, inView: text };
}

/** The selection as an agent may have it: without the text in it that nobody sees. */
export function selected({ known }: { known: string[] }): Selected {
  const field = focused();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) return inField(field, known);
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

  const legible = new Legible(around, known);
  let [text, inView] = ['', ''];
  let last: Element | undefined;
  for (const [node, reading] of legible.texts) {
    if (!reading.text || !covers(node)) continue;
    const from = node === range.startContainer ? range.startOffset : 0;
    const chosen = node.data.slice(from, node === range.endContainer ? range.endOffset : undefined);
    if (chosen && legible.shows(node)) return { id, secret: true };
    const keepsLines = getComputedStyle(reading.line).getPropertyValue('white-space-collapse') !== 'collapse';
    // Of a text that shows in part, no more than that part.
    const within = (shown: string) => {
      const part = shown.length < chosen.length && chosen.trim() ? shown : chosen;
      return (last === reading.line ? '' : '\n') + (keepsLines ? part : part.replace(/\s+/g, ' '));
    };
    text += within(reading.text);
    if (reading.inView) inView += within(reading.inView);
    last = reading.line;
  }
  const tidy = (lines: string) => cut(lines.replace(/\n( *\n)+/g, '\n').trim(), LONGEST_SENT);
  return { id: text.trim() ? id : 0, text: tidy(text), inView: tidy(inView) };
}

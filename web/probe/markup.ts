// Writes an element as HTML, as it is rendered. Scripts, comments, handlers, values and unseen text are left out,
// as are the attributes of an element in which nothing is seen.
import { type Legible, STRUCK } from './legible';
import { childrenOf, collapse, cut, isElement, isText } from './tree';

const LONGEST = 2000;
const LONGEST_ATTRIBUTE = 120;
/** Attributes that hold words are cut as short as a name that stands in for visible text. */
const WORDED = /^(alt|title|placeholder|aria-\w+)$/;
const LONGEST_WORDED = 60;
const KEPT =
  /^(id|class|style|href|src|alt|title|type|name|for|role|placeholder|disabled|required|aria-\w+|data-test[\w-]*)$/;
const VOID = /^(area|br|col|embed|hr|img|input|source|track|wbr)$/;

const escaped = (text: string) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

export function markup(root: Element, legible: Legible): string {
  let html = '';
  const attribute = ({ name, value }: Attr) =>
    ` ${name}="${legible.tells(value) ? STRUCK : escaped(cut(collapse(value), WORDED.test(name) ? LONGEST_WORDED : LONGEST_ATTRIBUTE)).replaceAll('"', '&quot;')}"`;
  const write = (node: Node) => {
    if (html.length > LONGEST) return;
    if (isText(node)) {
      const text = legible.texts.get(node)?.text ?? '';
      html += text && legible.shows(node) ? STRUCK : escaped(collapse(text));
    }
    if (!isElement(node) || (node !== root && !legible.rendered(node))) return;
    const attributes = legible.seen(node) ? [...node.attributes].filter(({ name }) => KEPT.test(name)) : [];
    html += `<${node.localName}${attributes.map(attribute).join('')}>`;
    if (VOID.test(node.localName)) return;
    childrenOf(node).forEach(write);
    html += `</${node.localName}>`;
  };
  write(root);
  return cut(html, LONGEST);
}

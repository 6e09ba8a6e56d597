// Draws Markdown, with its pictures and Mermaid diagrams.
import { address, library, tell } from './desk.ts';
import type { Look } from './protocol.ts';

const note = (text: string, tag = 'span') =>
  Object.assign(document.createElement(tag), { className: 'note', textContent: text });

/** Takes the addresses off links, so that the browser neither follows one nor connects ahead to its host. */
function disarm(within: ParentNode): void {
  for (const anchor of within.querySelectorAll('a')) {
    const link = anchor.getAttribute('href') ?? anchor.getAttribute('xlink:href');
    if (link === null) continue;
    anchor.removeAttribute('xlink:href');
    for (const [name, value] of Object.entries({ href: '#', title: link, 'data-link': link })) {
      anchor.setAttribute(name, value);
    }
  }
}

async function showPicture(image: HTMLImageElement, look: Look): Promise<void> {
  const picture = image.getAttribute('src') ?? '';
  if (picture.startsWith('data:')) return;
  image.removeAttribute('src');
  try {
    image.src = await address({ picture });
    await image.decode();
  } catch {
    image.replaceWith(note(`${look.words.picture} ${image.alt || picture}`));
  }
  URL.revokeObjectURL(image.src);
}

/** Mermaid's own dark theme is purple. */
const darkGreys = {
  darkMode: true,
  background: '#191a1d',
  primaryColor: '#2a2b30',
  primaryBorderColor: '#5e616a',
  primaryTextColor: '#e9eaec',
  lineColor: '#a0a3ac',
};

let diagrams = 0;

async function showDiagram(code: Element, look: Look): Promise<void> {
  try {
    const { mermaid } = await library('mermaid');
    mermaid.initialize({
      startOnLoad: false,
      securityLevel: 'strict',
      suppressErrorRendering: true,
      ...(look.theme === 'dark' ? { theme: 'base', themeVariables: darkGreys } : { theme: 'neutral' }),
      fontFamily: getComputedStyle(document.body).fontFamily,
    });
    const figure = document.createElement('figure');
    figure.innerHTML = (await mermaid.render(`diagram-${++diagrams}`, code.textContent)).svg;
    disarm(figure);
    code.parentElement?.replaceWith(figure);
  } catch (error) {
    code.parentElement?.after(note(`${look.words.diagram}\n${(error as Error).message}`, 'p'));
  }
}

export async function drawMarkdown(text: string, look: Look, signal: AbortSignal): Promise<void> {
  const { marked, purify } = await library('markdown');
  signal.throwIfAborted();
  const content = purify.sanitize(marked.parse(text, { async: false }), {
    RETURN_DOM_FRAGMENT: true,
    USE_PROFILES: { html: true },
    FORBID_TAGS: ['style', 'form', 'button', 'select', 'textarea', 'dialog', 'audio', 'video', 'source', 'area'],
    FORBID_ATTR: ['style', 'srcset', 'background'],
    ALLOW_DATA_ATTR: false,
  });
  if (!content) throw new Error('this browser cannot clean markup');
  disarm(content);
  for (const heading of content.querySelectorAll('h1, h2, h3, h4, h5, h6')) {
    const words = heading.textContent.toLowerCase().replace(/[^\p{L}\p{N} _-]/gu, '');
    heading.id = `section-${words.replaceAll(' ', '-')}`;
  }
  for (const input of content.querySelectorAll('input')) {
    if (input.type !== 'checkbox') input.remove();
    input.disabled = true;
    input.ariaLabel = input.parentElement?.textContent ?? '';
  }
  const pictures = [...content.querySelectorAll('img')].map((image) => showPicture(image, look));
  const article = document.createElement('article');
  article.append(content);
  document.body.replaceChildren(article);
  for (const code of article.querySelectorAll('pre > code.language-mermaid')) {
    await showDiagram(code, look);
    signal.throwIfAborted();
  }
  await Promise.all(pictures);
  tell({ status: { is: 'drawn' } });
}

// The page in which documents are drawn. It has no origin and can make no request. See docs/viewers.md.
import { deskKey } from '../desk/shell/keys.ts';
import { listen, tell } from './desk.ts';
import { drawMarkdown } from './markdown.ts';
import { drawPDF } from './pdf.ts';
import type { Look, Source } from './protocol.ts';

const root = document.documentElement;
let shown: Source | undefined;
let drawing: AbortController | undefined;

function draw(source: Source, look: Look): void {
  drawing?.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  const done = source.kind === 'pdf' ? drawPDF(source.bytes, look, signal) : drawMarkdown(source.text, look, signal);
  done.catch((error) => {
    if (!signal.aborted) tell({ status: { is: 'failed', locked: error?.name === 'PasswordException' } });
  });
}

listen((message) => {
  const { look } = message;
  const place = root.scrollTop / root.scrollHeight;
  root.lang = look.language;
  root.dataset.theme = look.theme;
  root.style.setProperty('--zoom', String(look.zoom));
  root.scrollTop = place * root.scrollHeight;
  if ('source' in message) shown = message.source;
  // A diagram has the theme's colours drawn into it.
  if (shown && ('source' in message || shown.kind === 'markdown')) draw(shown, look);
});

for (const type of ['click', 'auxclick'] as const) {
  addEventListener(type, (event) => {
    const anchor = (event.target as Element).closest('a');
    if (!anchor || event.button === 2) return;
    event.preventDefault();
    const link = anchor.dataset.link ?? '';
    if (link.startsWith('#')) document.getElementById(`section-${decodeURIComponent(link.slice(1))}`)?.scrollIntoView();
    else if (link) tell({ link });
  });
}

addEventListener('keydown', (event) => {
  if (!deskKey(event)) return;
  event.preventDefault();
  const { code, altKey, shiftKey, ctrlKey, metaKey } = event;
  tell({ key: { code, altKey, shiftKey, ctrlKey, metaKey } });
});

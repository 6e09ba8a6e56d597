// Draws a PDF's pages while they are near the view, with text that can be selected. Its scripts, forms and links do nothing.
import type { PDFPageProxy } from 'pdfjs-dist';
import { address, library, tell } from './desk.ts';
import type { Look } from './protocol.ts';

const mostPixels = 16_000_000;

/** Gives pdf.js its character maps, fonts and decoders, which it would otherwise fetch. */
class BinaryDataFactory {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const encoded = (await library('pdf-data')).files[filename];
    if (!encoded) throw new Error(`${filename} is not bundled`);
    return Uint8Array.from(atob(encoded), (char) => char.charCodeAt(0));
  }
}

function shape(sheet: HTMLElement, page: PDFPageProxy): void {
  const { width, height } = page.getViewport({ scale: 1 });
  sheet.style.aspectRatio = `${width} / ${height}`;
  sheet.style.setProperty('--points', String(width));
}

async function paint(sheet: HTMLElement, page: PDFPageProxy): Promise<Element[]> {
  const { TextLayer } = await library('pdf');
  shape(sheet, page);
  const { width, height } = page.getViewport({ scale: 1 });
  const scale = sheet.clientWidth / width;
  const viewport = page.getViewport({
    scale: Math.min(scale * devicePixelRatio, Math.sqrt(mostPixels / width / height)),
  });
  const canvas = Object.assign(document.createElement('canvas'), { width: viewport.width, height: viewport.height });
  const container = Object.assign(document.createElement('div'), { className: 'text' });
  container.style.setProperty('--total-scale-factor', String(scale * page.userUnit));
  const text = new TextLayer({
    container,
    textContentSource: page.streamTextContent(),
    viewport: page.getViewport({ scale }),
  });
  await Promise.all([page.render({ canvas, viewport }).promise, text.render()]);
  return [canvas, container];
}

export async function drawPDF(bytes: Uint8Array, look: Look, signal: AbortSignal): Promise<void> {
  const [{ getDocument, PDFWorker }, script] = await Promise.all([library('pdf'), address({ library: 'pdf-worker' })]);
  signal.throwIfAborted();
  const port = new Worker(script);
  signal.addEventListener('abort', () => port.terminate());
  port.onerror = () => tell({ status: { is: 'failed' } });
  const worker = PDFWorker.create({ port });
  const pdf = await getDocument({ data: bytes, worker, BinaryDataFactory, useWorkerFetch: false }).promise;
  const first = await pdf.getPage(1);
  signal.throwIfAborted();

  const sheets = Array.from({ length: pdf.numPages }, (_, index) => {
    const sheet = Object.assign(document.createElement('section'), { className: 'sheet' });
    sheet.ariaLabel = `${look.words.page} ${index + 1}`;
    shape(sheet, first);
    return sheet;
  });
  const report = () => {
    const page = sheets.findIndex((sheet) => sheet.offsetTop + sheet.offsetHeight > scrollY + innerHeight / 3) + 1;
    tell({ status: { is: 'drawn', page: page || sheets.length, pages: sheets.length } });
  };
  // A sheet is watched for its size only while it is near, and that is what paints it.
  const latest = new Map<Element, symbol>();
  const sizes = new ResizeObserver(async (entries) => {
    for (const sheet of entries.map(({ target }) => target as HTMLElement)) {
      const turn = Symbol();
      latest.set(sheet, turn);
      try {
        const layers = await paint(sheet, await pdf.getPage(sheets.indexOf(sheet) + 1));
        if (latest.get(sheet) === turn) sheet.replaceChildren(...layers);
        report();
      } catch {
        sheet.replaceChildren(`${look.words.picture} ${sheet.ariaLabel}`);
      }
    }
  });
  const near = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) sizes.observe(target);
        else {
          sizes.unobserve(target);
          latest.delete(target);
          target.replaceChildren();
        }
      }
    },
    { root: document, rootMargin: '100% 0px' },
  );
  document.body.replaceChildren(...sheets);
  for (const sheet of sheets) near.observe(sheet);
  addEventListener('scroll', report, { signal });
  signal.addEventListener('abort', () => {
    near.disconnect();
    sizes.disconnect();
  });
}

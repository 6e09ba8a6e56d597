// The frame's only way to anything: a port to the Desk.
import type { Library, ToDesk, ToFrame, Want } from './protocol.ts';

let port: MessagePort | undefined;
const waiting = new Map<number, (answer: Blob | undefined) => void>();
let lastID = 0;

export const tell = (message: ToDesk) => port?.postMessage(message);

export function listen(hear: (message: Exclude<ToFrame, { id: number }>) => void): void {
  addEventListener('message', ({ source, ports }) => {
    if (source !== parent || port || !ports[0]) return;
    port = ports[0];
    port.onmessage = ({ data }: MessageEvent<ToFrame>) => {
      if (!('id' in data)) return hear(data);
      waiting.get(data.id)?.(data.answer);
      waiting.delete(data.id);
    };
  });
}

/** Returns an address in this frame for something that the Desk fetches. */
export async function address(want: Want): Promise<string> {
  const blob = await new Promise<Blob | undefined>((resolve) => {
    waiting.set(++lastID, resolve);
    tell({ id: lastID, want });
  });
  if (!blob) throw new Error('the Desk has no such file');
  return URL.createObjectURL(blob);
}

interface Exports {
  markdown: typeof import('./vendor/markdown.ts');
  mermaid: typeof import('./vendor/mermaid.ts');
  pdf: typeof import('./vendor/pdf.ts');
  'pdf-data': { files: Record<string, string> };
}

const loaded = new Map<Library, Promise<unknown>>();

export function library<Name extends keyof Exports>(name: Name): Promise<Exports[Name]> {
  if (!loaded.has(name))
    loaded.set(
      name,
      address({ library: name }).then((url) => import(url)),
    );
  return loaded.get(name) as Promise<Exports[Name]>;
}

import { subscribe } from '../link/socket.ts';
import type { Result, View } from '../link/types.ts';

type Picture = NonNullable<Result['image']>;

interface Watcher {
  heard: (result: Result<View>) => void;
  painted: () => void;
  signal: AbortSignal;
}

function decode({ mime, data }: Picture): Promise<ImageBitmap> {
  const text = atob(data);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return createImageBitmap(new Blob([bytes], { type: mime }));
}

/** Paints a tab while the Desk can be seen. Of the pictures that come during one's decoding, only the last is kept. */
export function watchFrames(tab: string, canvas: HTMLCanvasElement, { heard, painted, signal }: Watcher): void {
  let next: Picture | undefined;
  let painting = false;
  let cancel: (() => void) | undefined;

  async function paint() {
    painting = true;
    while (next) {
      const decoding = decode(next);
      next = undefined;
      const bitmap = await decoding.catch(() => undefined); // the last good picture stays
      if (!bitmap) continue;
      if (canvas.width !== bitmap.width) canvas.width = bitmap.width;
      if (canvas.height !== bitmap.height) canvas.height = bitmap.height;
      canvas.getContext('2d')?.drawImage(bitmap, 0, 0);
      bitmap.close();
      painted();
    }
    painting = false;
  }

  function follow() {
    cancel?.();
    cancel = undefined;
    if (document.hidden || signal.aborted) return;
    cancel = subscribe<View>('tab.watch', { tab }, (result) => {
      heard(result);
      next = result.image ?? next;
      if (!painting) paint();
    });
  }

  document.addEventListener('visibilitychange', follow, { signal });
  signal.addEventListener('abort', follow);
  follow();
}

// Carries the person's input to a tab, in order.
import { act } from '../state/toasts.ts';

interface Pointing {
  x: number;
  y: number;
  button?: string;
  buttons?: number;
  count?: number;
  dx?: number;
  dy?: number;
  modifiers?: number;
}

export type Input =
  | ({ type: 'move' | 'down' | 'up' | 'wheel' } & Pointing)
  | { type: 'keydown' | 'keyup'; key: string; code: string; key_code: number; text?: string; modifiers: number }
  | { type: 'compose' | 'insert'; text: string };

export type Send = (...events: Input[]) => void;

const mostAtOnce = 64;

export const modifiersOf = (event: MouseEvent | KeyboardEvent) =>
  (event.altKey ? 1 : 0) | (event.ctrlKey ? 2 : 0) | (event.metaKey ? 4 : 0) | (event.shiftKey ? 8 : 0);

/** One call is in flight at a time. Moves, and turns of the wheel, that wait behind it become one. */
export function sender(tab: string): Send {
  const queue: Input[] = [];
  let sending = false;

  async function drain() {
    sending = true;
    while (queue.length > 0) {
      const { ok } = await act('tab.input', { tab, events: queue.splice(0, mostAtOnce) });
      if (!ok) queue.length = 0; // the rest was meant for a page that had the first
    }
    sending = false;
  }

  return (...events) => {
    for (const event of events) {
      const last = queue.at(-1);
      if (event.type === 'wheel' && last?.type === 'wheel') {
        Object.assign(last, event, { dx: (last.dx ?? 0) + (event.dx ?? 0), dy: (last.dy ?? 0) + (event.dy ?? 0) });
      } else if (event.type === 'move' && last?.type === 'move') {
        Object.assign(last, event);
      } else {
        queue.push(event);
      }
    }
    if (!sending) drain();
  };
}

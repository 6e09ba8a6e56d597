import { useSignal } from '@preact/signals';
import type { Result } from '../link/types.ts';

/** Hears of a choice. If the daemon must agree to it, it returns the daemon's answer. */
export type Chooser<T> = ((value: T) => Promise<Result>) | ((value: T) => void);

/**
 * Gives a control the value to show, and the function to call with a choice. A choice shows at once, and until the
 * daemon refuses it or pushes a new value. The answer and the push come in either order.
 */
export function useChoice<T>(value: T, choose: Chooser<T>): [shown: T, pick: (value: T) => void] {
  const latest = useSignal<{ picked: T; before: T; answered?: true } | undefined>(undefined);
  if (latest.value?.answered && (value !== latest.value.before || value === latest.value.picked))
    latest.value = undefined;

  async function pick(picked: T) {
    const choice = { picked, before: value };
    latest.value = choice;
    const answer = await choose(picked);
    if (latest.peek() === choice) latest.value = answer?.ok ? { ...choice, answered: true } : undefined;
  }
  return [latest.value ? latest.value.picked : value, pick];
}

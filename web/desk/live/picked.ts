// A tab's picks, as the daemon tells of them.

import { signal } from '@preact/signals';
import { useEffect, useMemo } from 'preact/hooks';
import { subscribe } from '../link/socket.ts';
import type { Failure } from '../link/types.ts';

export interface Picked {
  id: string;
  label?: string;
  text?: string;
  selection?: boolean;
  secret?: boolean;
  unseen?: boolean;
  /** Whom it is for, once that is settled. */
  client?: string;
  note?: string;
  delivered?: boolean;
}

export interface TabPicks {
  picks: Picked[];
  /** The clients that may read the tab, and the one that a pick goes to by itself. */
  readers: string[];
  obvious?: string;
  failure?: Failure;
}

/** Follows a tab's picks. A tab that has closed has none. */
export function usePicks(tab: string): TabPicks | undefined {
  const latest = useMemo(() => signal<TabPicks | undefined>(undefined), [tab]);
  useEffect(
    () =>
      subscribe<TabPicks>('tab.picks', { tab }, ({ data }) => {
        latest.value = data ?? undefined;
      }),
    [tab],
  );
  return latest.value;
}

// Which panes are shown. A wide window has the dock; a narrow one shows the current pane alone.
import { signal } from '@preact/signals';

export const zones = ['top', 'left', 'centre', 'right', 'bottom'] as const;
export type Zone = (typeof zones)[number];

export type PlainPane =
  | 'home'
  | 'workspaces'
  | 'inbox'
  | 'timeline'
  | 'clients'
  | 'sites'
  | 'capabilities'
  | 'usage'
  | 'diagnostics'
  | 'settings';
export type TabPane = 'tab' | 'console' | 'network';
export type PaneID = PlainPane | `${TabPane}:${string}`;

export interface Dock {
  show(id: PaneID): void;
  move(id: PaneID, zone: Zone): void;
  close(id: PaneID): void;
  reset(): void;
}

const small = matchMedia('(max-width: 800px)');
export const narrow = signal(small.matches);
small.addEventListener('change', () => {
  narrow.value = small.matches;
});

export const dock = signal<Dock | undefined>(undefined);
export const current = signal<PaneID>('workspaces');

export function show(id: PaneID): void {
  current.value = id;
  dock.peek()?.show(id);
}

/** Returns the tab that a pane is about, if any. */
export const tabOf = (id: string): string | undefined => id.split(':')[1];

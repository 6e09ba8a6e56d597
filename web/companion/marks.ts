// The daemon's word on who has each tab, joined to this browser's tabs.
import type { Worker } from '../desk/link/types.ts';

export interface Mark {
  id: string;
  /** The tab's id in the debugging protocol. */
  target: string;
  group: string;
  owner: Worker;
  free: boolean;
  paused?: boolean;
  current?: boolean;
  /** The client that has asked the person for help there. */
  asker?: string;
  /** The person is asked whether to save an account. */
  offers?: boolean;
  protected?: boolean;
}

export interface Marks {
  isolated: boolean;
  tabs: Mark[];
}

/** A tab of this browser, with its mark if the daemon has one. */
export interface Placed {
  id: number;
  tab: chrome.tabs.Tab;
  target: string;
  mark: Mark | undefined;
  console: boolean;
}

export const consoleAddress = chrome.runtime.getURL('panel.html?console');

export async function place(marks: Mark[]): Promise<Placed[]> {
  const [targets, tabs] = await Promise.all([chrome.debugger.getTargets(), chrome.tabs.query({})]);
  return tabs.flatMap((tab) => {
    const target = targets.find(({ tabId }) => tabId === tab.id);
    if (!target || tab.id === undefined) return [];
    const mark = marks.find((other) => other.target === target.id);
    return [{ id: tab.id, tab, target: target.id, mark, console: target.url === consoleAddress }];
  });
}

/** Returns the tab of a window, its console apart, that was in front most lately. */
export const latest = (placed: Placed[], windowId: number | undefined): Placed | undefined =>
  placed
    .filter(({ tab, console }) => tab.windowId === windowId && !console)
    .toSorted((a, b) => Number(b.tab.active) - Number(a.tab.active) || b.tab.lastAccessed - a.tab.lastAccessed)[0];

export const isAgents = (mark: Mark | undefined) => !!mark?.owner.client && !mark.free;

/** Is true while an agent waits for the person to be done with its tab. */
export const waits = (mark: Mark | undefined) => !!mark?.asker || (isAgents(mark) && !!mark?.paused);

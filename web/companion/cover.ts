// Which tab is in front. A window that agents work in has a pinned console tab, which stands in
// for an agent's tab during a press (see Cover in internal/browser/companion).
import { consoleAddress, isAgents, latest, type Placed, place, waits } from './marks.ts';
import { inTurn } from './turns.ts';

/** Is set from before a press until after it, with the tabs to swap if there is need. */
let press: { tab?: number; console?: number } | undefined;
/** The windows that have been given a console. One that the person closes comes back only for a press. */
const furnished = new Set<number>();
/** The tabs that were their workers' current ones when last looked at. */
let current = new Set<number>();
/** The tab that was in front in each window when last looked at. */
let fronts: Placed[] = [];

export const pressing = () => press !== undefined;

async function openConsole(windowId: number): Promise<void> {
  furnished.add(windowId);
  const drawn = new Promise<void>((resolve) => {
    chrome.runtime.onConnect.addListener(function connected({ sender }) {
      if (sender?.tab?.windowId !== windowId) return;
      chrome.runtime.onConnect.removeListener(connected);
      resolve();
    });
    setTimeout(resolve, 2000); // the window may close first
  });
  await chrome.tabs.create({ windowId, url: consoleAddress, pinned: true, active: false });
  await drawn;
}

/** Puts a tab that has just become an agent's current one in front, unless the person is using the one that is. */
async function follow(placed: Placed[]): Promise<void> {
  const before = current;
  current = new Set(placed.filter(({ mark }) => mark?.current || mark?.asker).map(({ id }) => id));
  for (const { id, tab } of placed.filter(({ id, tab }) => current.has(id) && !before.has(id) && !tab.active)) {
    const front = placed.find((other) => other.tab.active && other.tab.windowId === tab.windowId);
    const unused = front?.console && !(await chrome.windows.get(tab.windowId)).focused;
    if (unused || (front?.mark?.owner.client && !waits(front.mark))) {
      await chrome.tabs.update(id, { active: true });
    }
  }
}

/** When a tab closes, Chromium may put the console in front, which was last there for a press. */
async function stepBack(placed: Placed[]): Promise<void> {
  const gone = fronts.filter(({ id }) => !placed.some((other) => other.id === id));
  fronts = placed.filter(({ tab }) => tab.active);
  for (const { tab } of fronts.filter(({ console }) => console)) {
    if (!gone.some((other) => other.tab.windowId === tab.windowId)) continue;
    const next = latest(placed, tab.windowId);
    if (next) await chrome.tabs.update(next.id, { active: true });
  }
}

/** Gives agents' windows their console, and takes it from those that they have left. An isolated server's stays. */
export async function tendConsoles(placed: Placed[], isolated: boolean): Promise<void> {
  await stepBack(placed);
  await follow(placed);
  for (const { id: windowId = 0, focused } of await chrome.windows.getAll({ windowTypes: ['normal'] })) {
    const here = placed.filter(({ tab }) => tab.windowId === windowId);
    const console = here.find((other) => other.console);
    const worked = here.some(({ mark }) => isAgents(mark) || mark?.asker);
    if (worked && !furnished.has(windowId)) {
      // An agent's new window has opened over the one that has the keyboard. An isolated server's is all that there is to see.
      if (!isolated && !focused && here.every(({ mark }) => !mark || isAgents(mark)))
        await chrome.windows.update(windowId, { focused: false });
      await openConsole(windowId);
    } else if (!worked && !isolated && console && here.every((other) => other.console || other.mark)) {
      // A tab without a mark would have been about to get one.
      furnished.delete(windowId);
      await chrome.tabs.remove(console.id);
    }
  }
}

async function consoleBeside(subject: Placed, placed: Placed[]): Promise<Placed | undefined> {
  const { windowId } = subject.tab;
  const find = (all: Placed[]) => all.find((other) => other.console && other.tab.windowId === windowId);
  if (find(placed)) return find(placed);
  await openConsole(windowId);
  return find(await place([]));
}

export const cover = {
  /** Holds the tabs' order until lift. Returns the console's target if a press in this one would take the keyboard. */
  prepare: (target: string) =>
    inTurn(async () => {
      press = {};
      const placed = await place([]);
      const subject = placed.find((other) => other.target === target);
      if (!subject?.tab.active) return '';
      const { focused, type } = await chrome.windows.get(subject.tab.windowId);
      const console = focused || type !== 'normal' ? undefined : await consoleBeside(subject, placed);
      if (console) press = { tab: subject.id, console: console.id };
      return console?.target ?? '';
    }),

  raise: () =>
    inTurn(async () => {
      if (press?.console) await chrome.tabs.update(press.console, { active: true });
    }),

  lift: () =>
    inTurn(async () => {
      const { tab, console } = press ?? {};
      try {
        // The press may have opened a tab, which then stays in front.
        if (tab && console && (await chrome.tabs.get(console)).active) await chrome.tabs.update(tab, { active: true });
      } finally {
        press = undefined;
      }
    }),
};

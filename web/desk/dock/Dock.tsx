import type { DockviewApi } from 'dockview';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { tabs } from '../state/feeds.ts';
import { controls, keep, restore } from './arrange.ts';
import { obey } from './guest.ts';
import { current, dock, type PaneID, tabOf } from './layout.ts';
import { measure } from './measure.ts';
import { handleRenderer, paneRenderer } from './renderers.tsx';

const keepAfter = 400;

/** Closes the panes of tabs that have gone. One for a tab that no list has shown yet stays: the list may be behind. */
function followTabs(api: DockviewApi): () => void {
  let known = api.panels.map((panel) => tabOf(panel.id));
  return tabs.subscribe((list) => {
    if (!list) return;
    const open = list.map((tab) => tab.id);
    for (const panel of [...api.panels]) {
      const tab = tabOf(panel.id);
      if (tab && known.includes(tab) && !open.includes(tab)) panel.api.close();
    }
    known = open;
  });
}

async function mount(element: HTMLElement): Promise<() => void> {
  const { createDockview } = await import('../vendor/dockview.ts');
  const api = createDockview(element, {
    theme: { name: 'cohelm', className: 'dock-theme', gap: 8 },
    createComponent: ({ id }) => paneRenderer(id as PaneID),
    createTabComponent: ({ id }) => handleRenderer(id as PaneID),
    disableFloatingGroups: true,
    disableTabsOverflowList: true,
    announcements: false, // they are in English only
  });
  api.layout(element.clientWidth, element.clientHeight);
  restore(api);
  let timer: number | undefined;
  const changes = api.onDidLayoutChange(() => {
    clearTimeout(timer);
    timer = setTimeout(() => keep(api), keepAfter);
  });
  const follow = () => {
    current.value = (api.activePanel?.id ?? 'home') as PaneID;
  };
  const activations = api.onDidActivePanelChange(follow);
  follow();
  const unfollow = followTabs(api);
  dock.value = { ...controls(api), measure: () => measure(api), obey: (order) => obey(api, order) };
  return () => {
    dock.value = undefined;
    clearTimeout(timer);
    unfollow();
    changes.dispose();
    activations.dispose();
    api.dispose();
  };
}

export function Dock() {
  const element = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const mounted = element.current && mount(element.current);
    return () => void mounted?.then((unmount) => unmount());
  }, []);
  return <main ref={element} class="dock" />;
}

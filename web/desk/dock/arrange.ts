// The five zones, in terms of dockview's groups, and the layout that is kept.
import type { DockviewApi, DockviewGroupPanel } from 'dockview';
import { setSetting, setting } from '../state/settings.ts';
import type { Dock, PaneID, Zone } from './layout.ts';
import { kindOf, paneTitle } from './panes.tsx';

const sizes = { left: 248, right: 328, top: 200, bottom: 240 };
const directions = { top: 'above', bottom: 'below', left: 'left', right: 'right' } as const;
const lasting: PaneID[] = ['home', 'workspaces', 'inbox', 'timeline'];

/** Returns a zone's group, and makes it if there is none. The centre is wherever the new-tab pane is. */
function groupOf(api: DockviewApi, zone: Zone): DockviewGroupPanel {
  const centre = api.getPanel('home')?.group ?? api.addGroup();
  if (zone === 'centre') return centre;
  const found = api.groups.find((group) => group.id === zone);
  if (found) return found;
  const direction = directions[zone];
  if (zone === 'left' || zone === 'right') return api.addGroup({ id: zone, direction, initialWidth: sizes[zone] });
  return api.addGroup({ id: zone, direction, referenceGroup: centre, initialHeight: sizes[zone] });
}

function add(api: DockviewApi, id: PaneID, referenceGroup = groupOf(api, kindOf(id).zone)): void {
  api.addPanel({ id, component: 'pane', tabComponent: 'handle', title: paneTitle(id), position: { referenceGroup } });
}

function reset(api: DockviewApi): void {
  api.clear();
  add(api, 'home');
  add(api, 'workspaces');
  add(api, 'inbox');
  add(api, 'timeline', api.addGroup({ referenceGroup: groupOf(api, 'right'), direction: 'below' }));
  for (const zone of ['left', 'right'] as const) groupOf(api, zone).api.setSize({ width: sizes[zone] });
  api.getPanel('home')?.api.setActive();
}

/** Brings back the kept layout, or the first one if that is missing or no longer fits this Desk. */
export function restore(api: DockviewApi): void {
  try {
    api.fromJSON(JSON.parse(setting('layout')));
    if (!lasting.every((id) => api.getPanel(id))) reset(api);
  } catch {
    reset(api);
  }
}

export function keep(api: DockviewApi): void {
  // Pages write the titles, and those of private tabs must not reach the disk.
  setSetting(
    'layout',
    JSON.stringify(api.toJSON(), (key, value) => (key === 'title' ? undefined : value)),
  );
}

export function controls(api: DockviewApi): Dock {
  return {
    show(id) {
      const panel = api.getPanel(id);
      if (panel) panel.api.setActive();
      else add(api, id);
    },
    move: (id, zone) => api.getPanel(id)?.api.moveTo({ group: groupOf(api, zone) }),
    close: (id) => api.getPanel(id)?.api.close(),
    reset: () => reset(api),
  };
}

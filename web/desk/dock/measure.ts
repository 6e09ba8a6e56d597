// Where the dock's groups are.
import type { DockviewApi, DockviewGroupPanel } from 'dockview';
import type { Box, Group, Zone } from './layout.ts';

function boxOf(element: Element): Box {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

/** Names a group's zone by where it lies, since the person can split and drag groups at will. */
export function zoneOf(api: DockviewApi, group: DockviewGroupPanel): Zone {
  const centre = api.getPanel('home')?.group ?? group;
  if (group === centre) return 'centre';
  const [it, middle] = [boxOf(group.element), boxOf(centre.element)];
  if (it.x + it.width <= middle.x) return 'left';
  if (it.x >= middle.x + middle.width) return 'right';
  return it.y < middle.y ? 'top' : 'bottom';
}

export function measure(api: DockviewApi): Group[] {
  return api.groups.map((group) => ({
    zone: zoneOf(api, group),
    box: boxOf(group.element),
    panes: group.panels.map(({ id }) => id),
    front: group.activePanel?.id ?? '',
    picture: boxOf(group.element.querySelector('canvas:not([hidden])') ?? group.element),
  }));
}

// Tab groups, named and coloured by owner. Tabs that no agent has had, and the person's own groups, are left alone.
import { t } from '../desk/text/text.ts';
import { isAgents, type Mark, type Placed, waits } from './marks.ts';

/** Our groups' ids, by window and owner. */
const groups = new Map<string, number>();

function nameOf(mark: Mark): string {
  if (mark.asker) return mark.asker;
  if (isAgents(mark)) return mark.owner.client;
  return t(mark.free ? 'group.free' : 'you');
}

async function gather(key: string, members: (Placed & { mark: Mark })[]): Promise<void> {
  const [first] = members;
  if (!first) return;
  const strays = members.filter(({ tab }) => tab.groupId !== groups.get(key)).map(({ id }) => id);
  const [stray, ...more] = strays;
  let groupId = groups.get(key);
  if (stray !== undefined) {
    const where = groupId === undefined ? { createProperties: { windowId: first.tab.windowId } } : { groupId };
    groupId = await chrome.tabs.group({ tabIds: [stray, ...more], ...where });
    groups.set(key, groupId);
  }
  if (groupId === undefined) return;
  const paused = members.some(({ mark }) => waits(mark));
  const title = paused ? `${nameOf(first.mark)} · ${t('paused')}` : nameOf(first.mark);
  const color = paused ? 'orange' : isAgents(first.mark) ? 'cyan' : 'grey';
  const now = await chrome.tabGroups.get(groupId);
  if (now.title !== title || now.color !== color) await chrome.tabGroups.update(groupId, { title, color });
}

export async function groupTabs(placed: Placed[]): Promise<void> {
  for (const [key, id] of groups) {
    if (!placed.some(({ tab }) => tab.groupId === id && key.startsWith(`${tab.windowId} `))) groups.delete(key);
  }
  const windows = await chrome.windows.getAll({ windowTypes: ['normal'] });
  const ours = new Set(groups.values());
  const owned = placed.flatMap(({ mark, ...rest }) =>
    mark &&
    !rest.tab.pinned &&
    windows.some(({ id }) => id === rest.tab.windowId) &&
    (isAgents(mark) || mark.asker || ours.has(rest.tab.groupId))
      ? [{ ...rest, mark }]
      : [],
  );
  const byOwner = Map.groupBy(
    owned,
    ({ tab, mark }) => `${tab.windowId} ${mark.asker ?? (isAgents(mark) ? mark.owner.client : ` ${mark.free}`)}`,
  );
  for (const [key, members] of byOwner) await gather(key, members);
}

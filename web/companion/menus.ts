// The context menus and the shortcut.
import { call } from '../desk/link/socket.ts';
import { clients } from '../desk/state/feeds.ts';
import { inWords } from '../desk/state/toasts.ts';
import { t } from '../desk/text/text.ts';
import { isAgents, type Mark, type Placed } from './marks.ts';

interface Item {
  title: string;
  path: string;
  args?: object;
  onSelection?: boolean;
  onField?: boolean;
  /** What it does goes on in the side panel. */
  panel?: boolean;
}

let offered: Item[] = [];
let known: Placed[] = [];

function itemsFor(mark: Mark | undefined, isolated: boolean): Item[] {
  const items: Item[] = [];
  if (mark) {
    items.push({ title: t('menu.send'), path: 'tab.send_selection', onSelection: true });
    items.push({ title: t('menu.pick'), path: 'tab.pick', args: { on: true }, panel: true });
    if (!isolated) items.push({ title: t('login.fill'), path: 'tab.fill_account', onField: true });
    if (mark.asker) items.push({ title: t(mark.protected ? 'login.resume' : 'tab.return'), path: 'tab.return' });
    else if (isAgents(mark)) items.push({ title: t('tab.take'), path: 'tab.take' });
    else if (mark.group === mark.id) {
      for (const { name: who, policy } of clients.peek() ?? []) {
        const read = (policy.permissions.interact ?? 'deny') === 'deny';
        const title = t(read ? 'tab.lend.read' : 'tab.lend', { who });
        items.push({ title, path: 'tab.give', args: { client: who, read } });
      }
    }
  }
  return isolated ? items : [...items, { title: t('menu.desk'), path: 'desk.show' }];
}

/** Fits the menus, of which a browser has one set, to the tab that the person is at. */
export async function offerMenus(placed: Placed[], isolated: boolean): Promise<void> {
  known = placed;
  const [front] = await chrome.tabs.query({ active: true, lastFocusedWindow: true });
  const at = placed.find(({ id }) => id === front?.id);
  const items = itemsFor(at?.mark, isolated);
  if (at?.console || JSON.stringify(items) === JSON.stringify(offered)) return;
  await chrome.contextMenus.removeAll();
  offered = items;
  for (const { title, onSelection, onField } of items) {
    const contexts = onSelection
      ? (['selection'] as const)
      : onField
        ? (['editable'] as const)
        : (['page', 'frame', 'selection', 'link', 'image', 'editable'] as const);
    chrome.contextMenus.create({ id: title, title, contexts: [...contexts] });
  }
}

async function run(path: string, args: object = {}): Promise<void> {
  const { ok, error } = await call(path, args);
  if (ok) return;
  const { text, next = '' } = inWords(error);
  await chrome.notifications.create({ type: 'basic', iconUrl: 'icon.png', title: text, message: next });
}

chrome.contextMenus.onClicked.addListener(({ menuItemId }, tab) => {
  const item = offered.find(({ title }) => title === menuItemId);
  if (!item || !tab) return;
  if (item.panel) chrome.sidePanel.open({ windowId: tab.windowId }); // at once, while the click counts as the person's
  const id = known.find((other) => other.id === tab.id)?.mark?.id;
  run(item.path, item.path.startsWith('tab.') ? { tab: id, ...item.args } : {});
});

chrome.commands.onCommand.addListener((_, tab) => {
  if (offered.some(({ path }) => path === 'desk.show')) run('desk.show');
  else if (tab) chrome.sidePanel.open({ windowId: tab.windowId });
});

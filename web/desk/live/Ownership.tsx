import type { Tab } from '../link/types.ts';
import { clients, status, timeline, workspaces } from '../state/feeds.ts';
import { type Standing, standingOf } from '../state/tabs.ts';
import { act } from '../state/toasts.ts';
import { deed, plea } from '../text/phrases.ts';
import { t } from '../text/text.ts';
import { Icon } from '../ui/Icon.tsx';
import { type Choice, Menu } from '../ui/Menu.tsx';
import { Dot } from '../ui/parts.tsx';
import { ChevronDown, Hand } from '../vendor/icons.ts';

/** Lists the ways in which a tab can be lent. A private one never can, and a popup goes only with its opener. */
export function loans(tab: Tab): Choice[] {
  const space = workspaces.value?.find(({ id }) => id === tab.workspace);
  if (space?.kind === 'private' || tab.group !== tab.id) return [];
  return (clients.value ?? []).flatMap(({ name: who, policy }) => {
    const lend = (read: boolean) => ({
      label: t(read ? 'tab.lend.read' : 'tab.lend', { who }),
      run: () => act('tab.give', { tab: tab.id, client: who, read }),
    });
    return (policy.permissions.interact ?? 'deny') === 'deny' ? [lend(true)] : [lend(false), lend(true)];
  });
}

function words(tab: Tab): string {
  const who = tab.asker ?? tab.owner.client;
  if (tab.picking && tab.owner.client && !tab.free) return t('pick.waits', { who });
  switch (standingOf(tab)) {
    case 'agent':
      return t('own.agent', { who });
    case 'paused':
      return t(tab.message ? 'ask.help' : status.value?.stopped ? 'own.stopped' : 'own.paused', { who });
    case 'person':
      return tab.loan?.client ? t('own.read', { who: tab.loan.client }) : t('own.person');
    case 'free':
      return t('own.free');
  }
}

/** An agent that waits for the person to finish picking shows as paused. */
export function shownStanding(tab: Tab): Standing {
  const standing = standingOf(tab);
  return tab.picking && standing === 'agent' ? 'paused' : standing;
}

/** The ways in which a tab can change hands. While its agent asks for help, all but the way back are in a menu. */
function Handover({ tab }: { tab: Tab }) {
  const take = () => act('tab.take', { tab: tab.id });
  const choices = tab.owner.client && !tab.free ? [] : loans(tab);
  const yours = standingOf(tab) === 'person';
  if (tab.message)
    return (
      <span class="split">
        <button type="button" class="primary" onClick={() => act('tab.return', { tab: tab.id })}>
          {t(tab.protected ? 'login.resume' : 'tab.return')}
        </button>
        <Menu
          class="primary square"
          label={t('tab.otherwise')}
          choices={[{ label: t('tab.take'), run: take }, ...choices]}
        >
          <Icon of={ChevronDown} />
        </Menu>
      </span>
    );
  return (
    <>
      {(!yours || tab.loan?.client) && (
        <button type="button" onClick={take}>
          {!yours && <Icon of={Hand} />}
          {t(yours ? 'tab.unshare' : 'tab.take')}
        </button>
      )}
      {choices.length > 0 && (
        <Menu label={t('tab.give')} choices={choices}>
          {t('tab.give')}
          <Icon of={ChevronDown} />
        </Menu>
      )}
    </>
  );
}

/** Says who has a tab, and changes that. */
export function Ownership({ tab }: { tab: Tab }) {
  const standing = shownStanding(tab);
  const last =
    standing === 'agent' &&
    timeline.value?.findLast(
      ({ tab: id, client, state, code }) => id === tab.id && client === tab.owner.client && state === 'done' && !code,
    );
  return (
    <div class={`ownership ${standing}`}>
      <Dot standing={standing} />
      <span class="grow clip">
        <strong role="status">{words(tab)}</strong>
        {tab.message ? <q class="muted">{plea(tab)}</q> : last && <span class="muted">· {deed(last)}</span>}
      </span>
      <Handover tab={tab} />
    </div>
  );
}

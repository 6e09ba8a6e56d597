import { show } from '../dock/layout.ts';
import type { Tab } from '../link/types.ts';
import { standingOf, titleOf } from '../state/tabs.ts';
import { t } from '../text/text.ts';
import { Dot } from '../ui/parts.tsx';

/** Names a tab and its owner in a list, and shows the tab when pressed. */
export function TabButton({ tab, current }: { tab: Tab; current: boolean }) {
  const standing = standingOf(tab);
  return (
    <button
      type="button"
      class="quiet grow"
      title={tab.url}
      aria-current={current}
      onClick={() => show(`tab:${tab.id}`)}
    >
      <Dot standing={standing} />
      <bdi class="grow clip">{titleOf(tab)}</bdi>{' '}
      {standing === 'agent' && <span class="owner agent clip">{tab.owner.client}</span>}
      {standing === 'paused' && <span class="owner paused">{t('paused')}</span>}
    </button>
  );
}

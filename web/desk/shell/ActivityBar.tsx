import { focusInbox } from '../panes/Inbox.tsx';
import { waiting } from '../state/tabs.ts';
import { t } from '../text/text.ts';
import { Icon } from '../ui/Icon.tsx';
import { Inbox, Search } from '../vendor/icons.ts';
import { keyNames } from './keys.ts';
import { openPalette } from './Palette.tsx';
import { StopAll, Working } from './Working.tsx';

export function ActivityBar() {
  return (
    <header class="bar">
      <h1 class="line">
        <img src="icon.svg" alt="" width={20} height={20} />
        <span>Cohelm</span>
      </h1>
      <button type="button" class="search" title={t('palette')} onClick={openPalette}>
        <Icon of={Search} />
        <span class="grow clip">{t('palette')}</span>
        <kbd>{keyNames.palette}</kbd>
      </button>
      <div class="line end">
        {waiting.value > 0 && (
          <button
            type="button"
            class="quiet waiting"
            aria-label={t('inbox.count', { count: waiting.value })}
            title={keyNames.inbox}
            onClick={focusInbox}
          >
            <Icon of={Inbox} />
            <span class="count">{waiting.value}</span>
          </button>
        )}
        <Working />
        <StopAll />
      </div>
    </header>
  );
}

import { link } from '../link/socket.ts';
import { focusInbox } from '../panes/Inbox.tsx';
import { status } from '../state/feeds.ts';
import { waiting } from '../state/tabs.ts';
import { act } from '../state/toasts.ts';
import { t } from '../text/text.ts';
import { Icon } from '../ui/Icon.tsx';
import { Dot } from '../ui/parts.tsx';
import { Inbox, Play, Search, Square } from '../vendor/icons.ts';
import { keyNames } from './keys.ts';
import { openPalette } from './Palette.tsx';

export function ActivityBar() {
  const { stopped = false, workers = 0 } = status.value ?? {};
  const online = link.value === 'ready';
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
        <span class="line muted clip" role="status">
          {online && (
            <>
              <Dot standing={stopped ? 'paused' : workers ? 'agent' : 'free'} />
              {stopped ? t('stopped') : workers ? t('working', { count: workers }) : t('idle')}
            </>
          )}
        </span>
        {/* The second click of a double one must not undo the first. */}
        <button
          type="button"
          class={stopped ? 'primary' : undefined}
          disabled={!online}
          onClick={(event) => event.detail < 2 && act(stopped ? 'control.resume' : 'control.stop')}
        >
          <Icon of={stopped ? Play : Square} />
          {t(stopped ? 'resume' : 'stop')}
        </button>
      </div>
    </header>
  );
}

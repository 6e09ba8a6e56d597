// Whether agents are at work, and the button that stops them.
import { link } from '../link/socket.ts';
import { status } from '../state/feeds.ts';
import { act } from '../state/toasts.ts';
import { t } from '../text/text.ts';
import { Icon } from '../ui/Icon.tsx';
import { Dot } from '../ui/parts.tsx';
import { Play, Square } from '../vendor/icons.ts';

export function Working() {
  const { stopped = false, workers = 0 } = status.value ?? {};
  return (
    <span class="line muted clip" role="status">
      {link.value === 'ready' && (
        <>
          <Dot standing={stopped ? 'paused' : workers ? 'agent' : 'free'} />
          {stopped ? t('stopped') : workers ? t('working', { count: workers }) : t('idle')}
        </>
      )}
    </span>
  );
}

export function StopAll() {
  const stopped = status.value?.stopped;
  // The second click of a double one must not undo the first.
  return (
    <button
      type="button"
      class={stopped ? 'primary' : undefined}
      disabled={link.value !== 'ready'}
      onClick={(event) => event.detail < 2 && act(stopped ? 'control.resume' : 'control.stop')}
    >
      <Icon of={stopped ? Play : Square} />
      {t(stopped ? 'resume' : 'stop')}
    </button>
  );
}

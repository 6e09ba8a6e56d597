import { useSignal } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import { link } from '../link/socket.ts';
import type { Host } from '../link/types.ts';
import { clients } from '../state/feeds.ts';
import { act } from '../state/toasts.ts';
import { t } from '../text/text.ts';
import { Icon } from '../ui/Icon.tsx';
import { Loading, Scroll } from '../ui/parts.tsx';
import { Check, Plug } from '../vendor/icons.ts';

/** Connects a host in two steps: it shows what would be written, and writes that when the person agrees. */
export function Hosts() {
  const hosts = useSignal<Host[] | undefined>(undefined);
  const step = useSignal<{ host: Host; text: string; applied: boolean } | undefined>(undefined);
  useEffect(() => {
    if (link.value === 'ready')
      act<Host[]>('host.list').then(({ data }) => {
        hosts.value = data ?? [];
      });
  }, [link.value]);

  async function connect(host: Host, apply: boolean) {
    const { ok, text = '' } = await act('host.connect', { host: host.name, apply });
    if (ok) step.value = { host, text, applied: apply };
  }

  if (step.value) {
    const { host, text, applied } = step.value;
    return (
      <div class="card stack">
        <strong role="status">{t(applied ? 'hosts.done' : 'hosts.preview', { name: host.title })}</strong>
        <div class="preview">
          <Scroll label={host.title}>
            <pre>{text}</pre>
          </Scroll>
        </div>
        <div class="actions">
          <button
            type="button"
            onClick={() => {
              step.value = undefined;
            }}
          >
            {t('hosts.back')}
          </button>
          {!applied && (
            <button type="button" class="primary" onClick={() => connect(host, true)}>
              {t('hosts.apply')}
            </button>
          )}
        </div>
      </div>
    );
  }
  if (!hosts.value) return <Loading />;
  return (
    <div class="tiles hosts">
      {hosts.value.map((host) => (
        <button key={host.name} type="button" onClick={() => connect(host, false)}>
          <Icon of={clients.value?.some(({ name }) => name === host.name) ? Check : Plug} />
          <span class="clip">{host.title}</span>
        </button>
      ))}
    </div>
  );
}

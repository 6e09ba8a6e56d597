// A tab's console and network.
import { useSignal } from '@preact/signals';
import type { IconNode } from 'lucide';
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { call } from '../link/socket.ts';
import type { ConsoleLine, Exchange, Tab } from '../link/types.ts';
import { t } from '../text/text.ts';
import { Empty, Filter, Loading, matches, Scroll, Switch } from '../ui/parts.tsx';
import { Network as NetworkIcon, SquareTerminal } from '../vendor/icons.ts';

const askEvery = 1000;

interface Props<T> {
  tab: Tab;
  kind: 'console' | 'network';
  icon: IconNode;
  bad: (record: T) => boolean;
  /** A short label, and then the text. */
  cells: (record: T) => [string, string];
}

/** The daemon does not push these, so they are asked for while the pane is in view. */
function Records<T extends { number: number }>({ tab, kind, icon, bad, cells }: Props<T>): VNode {
  const records = useSignal<T[] | undefined>(undefined);
  const query = useSignal('');
  const onlyBad = useSignal(false);
  useEffect(() => {
    let shown = true;
    async function ask() {
      if (!shown) return;
      const result = document.hidden ? undefined : await call<T[]>(`tab.${kind}`, { tab: tab.id });
      if (result?.ok) records.value = result.data ?? [];
      setTimeout(ask, askEvery);
    }
    ask();
    return () => {
      shown = false;
    };
  }, [tab.id, kind]);

  const list = records.value?.filter(
    (record) => (!onlyBad.value || bad(record)) && matches(query.value, ...cells(record)),
  );
  return (
    <div class="column">
      <div class="toolbar">
        <Filter
          label={t('filter')}
          value={query.value}
          onType={(text) => {
            query.value = text;
          }}
        />
        <span class="line muted small">
          {t('records.bad')}
          <Switch
            label={t('records.bad')}
            on={onlyBad.value}
            onFlip={(on) => {
              onlyBad.value = on;
            }}
          />
        </span>
      </div>
      {!list && <Loading />}
      {list?.length === 0 && (
        <Empty icon={icon} title={t(records.value?.length ? 'nomatch' : 'records.none')}>
          {t(`records.${kind}`)}
        </Empty>
      )}
      {!!list?.length && (
        <Scroll label={t(`pane.${kind}`)}>
          <ol class="records">
            {list.toReversed().map((record) => {
              const [label, text] = cells(record);
              return (
                <li key={record.number} class={bad(record) ? 'bad' : undefined}>
                  <span>{label}</span>
                  <bdi>{text}</bdi>
                </li>
              );
            })}
          </ol>
        </Scroll>
      )}
    </div>
  );
}

export function Console({ tab }: { tab: Tab }) {
  return (
    <Records<ConsoleLine>
      tab={tab}
      kind="console"
      icon={SquareTerminal}
      bad={({ level }) => level === 'error'}
      cells={({ level, text }) => [level, text]}
    />
  );
}

export function Network({ tab }: { tab: Tab }) {
  return (
    <Records<Exchange>
      tab={tab}
      kind="network"
      icon={NetworkIcon}
      bad={({ status = 0, failure }) => status >= 400 || !!failure}
      cells={({ method, status, url, failure }) => [
        `${status || '–'} ${method}`,
        failure ? `${url} (${failure})` : url,
      ]}
    />
  );
}

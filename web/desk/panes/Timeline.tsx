import { useSignal } from '@preact/signals';
import { useMemo } from 'preact/hooks';
import type { Entry } from '../link/types.ts';
import { clients, feed, timeline } from '../state/feeds.ts';
import { hostOf } from '../state/tabs.ts';
import { language, named, t } from '../text/text.ts';
import { Empty, Filter, Loading, matches, Scroll, Select } from '../ui/parts.tsx';
import { Clock } from '../vendor/icons.ts';

const failed = (entry: Entry) => !!entry.code || entry.state === 'unknown';

/** The filters that are not a client. No client's name starts with a colon. */
const filters: Record<string, (entry: Entry) => boolean> = {
  ':all': () => true,
  ':person': (entry) => !entry.client,
  ':failed': failed,
};

/** An agent's subjects are refs, and an approval's start with its id: neither tells the person anything. */
function detailOf({ origin, client, subject, action }: Entry): string {
  const about =
    client || action === 'approval.ask'
      ? ''
      : action.startsWith('approval.')
        ? subject?.replace(/^p\d+ of /, '')
        : subject;
  return [hostOf(origin ?? ''), about].filter(Boolean).join(' · ');
}

function Line({ entry }: { entry: Entry }) {
  const time = new Date(entry.time);
  const today = time.toDateString() === new Date().toDateString();
  const format = today
    ? ({ hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const)
    : ({ month: 'numeric', day: 'numeric' } as const);
  return (
    <li>
      <time dateTime={entry.time} title={time.toLocaleString(language.value)}>
        {time.toLocaleString(language.value, format)}
      </time>
      <div class="grow">
        <strong title={entry.worker}>
          {entry.client ?? t(entry.action === 'approval.ask' ? 'timeline.command' : 'you')}
        </strong>{' '}
        <span class={entry.state === 'not_dispatched' ? 'undone' : undefined}>{named('did', entry.action)}</span>{' '}
        {failed(entry) && (
          <span class="tag" title={entry.code}>
            {named('outcome', entry.code ?? entry.state, t('outcome.failed'))}
          </span>
        )}
        <p class="muted small clip">{detailOf(entry)}</p>
      </div>
    </li>
  );
}

export function Timeline() {
  const query = useSignal('');
  const who = useSignal(':all');
  const keep = filters[who.value];
  const source = useMemo(
    () => (keep ? timeline : feed<Entry[]>('timeline.list', [], { client: who.value, limit: 200 })),
    [who.value],
  );
  const shown = source.value?.filter(
    (entry) =>
      (keep?.(entry) ?? true) &&
      matches(
        query.value,
        entry.client,
        entry.worker,
        entry.action,
        named('did', entry.action),
        entry.origin,
        entry.subject,
        entry.code,
      ),
  );
  const options = [
    [':all', t('timeline.all')],
    [':person', t('you')],
    ...(clients.value ?? []).map(({ name }) => [name, name]),
    [':failed', t('timeline.failed')],
  ] as [string, string][];
  return (
    <div class="column">
      <div class="toolbar">
        <Filter
          label={t('timeline.filter')}
          value={query.value}
          onType={(text) => {
            query.value = text;
          }}
        />
        <Select
          label={t('timeline.who')}
          value={who.value}
          options={options}
          onPick={(value) => {
            who.value = value;
          }}
        />
      </div>
      {!shown && <Loading />}
      {shown?.length === 0 && (
        <Empty icon={Clock} title={t(timeline.value?.length ? 'nomatch' : 'timeline.none')}>
          {t('timeline.none.hint')}
        </Empty>
      )}
      {!!shown?.length && (
        <Scroll label={t('pane.timeline')}>
          <ol class="timeline">
            {shown.toReversed().map((entry) => (
              <Line key={entry.id} entry={entry} />
            ))}
          </ol>
        </Scroll>
      )}
    </div>
  );
}

import { useSignal } from '@preact/signals';
import { capabilities } from '../state/feeds.ts';
import { named, t } from '../text/text.ts';
import { Empty, Filter, matches, Page, Table } from '../ui/parts.tsx';
import { Search } from '../vendor/icons.ts';

export function Capabilities() {
  const query = useSignal('');
  const shown = capabilities.value?.filter(({ path, summary, details }) =>
    matches(query.value, path, summary, details),
  );
  return (
    <Page title={t('pane.capabilities')} lead={t('capabilities.lead')}>
      <div class="line">
        <Filter
          label={t('filter')}
          value={query.value}
          onType={(text) => {
            query.value = text;
          }}
        />
      </div>
      {shown?.length === 0 && (
        <Empty icon={Search} title={t('nomatch')}>
          {t('nomatch.hint')}
        </Empty>
      )}
      <div>
        {shown?.map(({ path, summary, details, needs, listed, arguments: inputs }) => (
          <details key={path} class="capability">
            <summary>
              <span class="line">
                <code class="grow">{path}</code>
                {needs && <span class="tag">{named('may', needs)}</span>}
              </span>
              <span class="muted" lang="en">
                {summary}
              </span>
            </summary>
            <div class="stack">
              {details && <p lang="en">{details}</p>}
              <p class="muted small">{t(listed ? 'capabilities.listed' : 'capabilities.found')}</p>
              {!!inputs?.length && (
                <Table heads={[t('capabilities.argument'), t('capabilities.type'), t('capabilities.meaning')]}>
                  {inputs.map(({ name, type, description }) => (
                    <tr key={name}>
                      <td>
                        <code>{name}</code>
                      </td>
                      <td class="muted">{type}</td>
                      <td class="wide" lang="en">
                        {description}
                      </td>
                    </tr>
                  ))}
                </Table>
              )}
            </div>
          </details>
        ))}
      </div>
    </Page>
  );
}

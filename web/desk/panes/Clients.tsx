import { approvals, clients } from '../state/feeds.ts';
import { t } from '../text/text.ts';
import { Empty, Page } from '../ui/parts.tsx';
import { Bot } from '../vendor/icons.ts';
import { ApprovalCard } from './ApprovalCard.tsx';
import { ClientCard } from './ClientCard.tsx';
import { Hosts } from './Hosts.tsx';

export function Clients() {
  const pairings = approvals.value?.filter(({ permission }) => permission === 'pairing') ?? [];
  const place = pairings.map(({ id }) => id).join();
  return (
    <Page title={t('pane.clients')} lead={t('clients.lead')}>
      <div class="stack">
        {pairings.map((approval) => (
          <ApprovalCard key={approval.id} approval={approval} place={place} />
        ))}
        {clients.value?.map((client) => (
          <ClientCard key={client.name} client={client} />
        ))}
        {clients.value?.length === 0 && !place && (
          <Empty icon={Bot} title={t('clients.none')}>
            {t('clients.none.hint')}
          </Empty>
        )}
      </div>
      <header>
        <h3>{t('hosts')}</h3>
        <p class="muted">{t('hosts.lead')}</p>
      </header>
      <Hosts />
    </Page>
  );
}

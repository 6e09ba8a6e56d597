import { status } from '../state/feeds.ts';
import { type Key, t } from '../text/text.ts';
import { Loading, Page, Row } from '../ui/parts.tsx';

export function Diagnostics() {
  const daemon = status.value;
  if (!daemon) return <Loading />;
  const facts: [Key, string | number][] = [
    ['facts.version', daemon.version],
    ['facts.pid', daemon.pid],
    ['facts.home', daemon.home],
    ['facts.browser', t(daemon.headless ? 'facts.headless' : 'facts.windows')],
    ['facts.cli', t(daemon.trust_cli ? 'facts.trusted' : 'facts.untrusted')],
    ['facts.listen', daemon.listen ?? t('off')],
    ['quota.workers', `${daemon.workers} / ${daemon.max_workers}`],
    ['quota.tabs', daemon.tabs],
    ['quota.workspaces', daemon.workspaces],
    ['pane.clients', daemon.clients],
  ];
  return (
    <Page title={t('pane.diagnostics')} lead={t('facts.lead')}>
      <div class="card rows">
        {facts.map(([key, value]) => (
          <Row key={key} label={t(key)}>
            <span class="muted value">{value}</span>
          </Row>
        ))}
      </div>
    </Page>
  );
}

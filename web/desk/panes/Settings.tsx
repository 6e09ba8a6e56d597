import { dock } from '../dock/layout.ts';
import { keyNames } from '../shell/keys.ts';
import { startTour } from '../shell/Tour.tsx';
import { engine, engines } from '../state/address.ts';
import { setSetting, setting } from '../state/settings.ts';
import { language, languages, t } from '../text/text.ts';
import { Page, Row, Select } from '../ui/parts.tsx';
import { Notifications } from './Notifications.tsx';

export const themes = ['system', 'light', 'dark'] as const;

export function Settings() {
  return (
    <Page title={t('pane.settings')} lead={t('settings.lead')}>
      <div class="card rows">
        <Row label={t('language')}>
          <Select
            label={t('language')}
            value={language.value}
            options={Object.entries(languages)}
            onPick={(code) => setSetting('language', code)}
          />
        </Row>
        <Row label={t('theme')}>
          <Select
            label={t('theme')}
            value={setting('theme') || 'system'}
            options={themes.map((name) => [name, t(`theme.${name}`)])}
            onPick={(name) => setSetting('theme', name)}
          />
        </Row>
        <Row label={t('settings.search')}>
          <Select
            label={t('settings.search')}
            value={engine()}
            options={Object.keys(engines).map((name) => [name, name])}
            onPick={(name) => setSetting('search', name)}
          />
        </Row>
        <Notifications />
        {dock.value && (
          <Row label={t('layout')} hint={t('layout.hint')}>
            <button type="button" onClick={dock.value.reset}>
              {t('layout.reset')}
            </button>
          </Row>
        )}
        <Row label={t('tour')}>
          <button type="button" onClick={startTour}>
            {t('tour.start')}
          </button>
        </Row>
      </div>
      <h3>{t('keys')}</h3>
      <div class="card rows">
        <Row label={t('palette')}>
          <kbd>{keyNames.palette}</kbd>
        </Row>
        <Row label={t('keys.inbox')}>
          <kbd>{keyNames.inbox}</kbd>
        </Row>
        <Row label={t('stop')}>
          <kbd>{keyNames.stop}</kbd>
        </Row>
        <Row label={t('keys.leave')}>
          <kbd>F6</kbd>
        </Row>
      </div>
    </Page>
  );
}

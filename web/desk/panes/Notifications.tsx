import { askToNotify, mayNotify } from '../state/notify.ts';
import { setSetting, setting } from '../state/settings.ts';
import { t } from '../text/text.ts';
import { Row, Switch } from '../ui/parts.tsx';

export function Notifications() {
  function turn(on: boolean) {
    setSetting('notify', on ? '' : 'off');
    if (on && mayNotify.value === 'default') askToNotify();
  }
  return (
    <Row label={t('notify')} hint={t('notify.hint')}>
      {mayNotify.value === 'denied' ? (
        <span class="muted">{t('notify.denied')}</span>
      ) : (
        <Switch label={t('notify')} on={mayNotify.value === 'granted' && setting('notify') !== 'off'} onFlip={turn} />
      )}
    </Row>
  );
}

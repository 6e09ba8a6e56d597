import { askToNotify, mayNotify } from '../state/notify.ts';
import { t } from '../text/text.ts';
import { Row } from '../ui/parts.tsx';

export function Notifications() {
  return (
    <Row label={t('notify')} hint={t('notify.hint')}>
      {mayNotify.value === 'default' ? (
        <button type="button" onClick={askToNotify}>
          {t('notify.ask')}
        </button>
      ) : (
        <span class="muted">{t(`notify.${mayNotify.value}`)}</span>
      )}
    </Row>
  );
}

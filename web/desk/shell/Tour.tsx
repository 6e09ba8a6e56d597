import { useSignal } from '@preact/signals';
import { Hosts } from '../panes/Hosts.tsx';
import { Notifications } from '../panes/Notifications.tsx';
import { setSetting } from '../state/settings.ts';
import { language, languages, t } from '../text/text.ts';
import { closeModal, Modal, modal } from '../ui/Modal.tsx';
import { Dot } from '../ui/parts.tsx';

function Language() {
  return (
    <div class="tiles languages">
      {Object.entries(languages).map(([code, name]) => (
        <button
          key={code}
          type="button"
          lang={code}
          autofocus={language.value === code}
          aria-pressed={language.value === code}
          onClick={() => setSetting('language', code)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

function Colours() {
  return (
    <div class="stack">
      {(['agent', 'paused', 'person'] as const).map((standing) => (
        <p key={standing} class={`ownership ${standing}`}>
          <Dot standing={standing} />
          {t(`tour.${standing}`)}
        </p>
      ))}
    </div>
  );
}

function Asking() {
  return (
    <div class="card rows">
      <Notifications />
    </div>
  );
}

const steps = [
  ['welcome', Language],
  ['colours', Colours],
  ['asking', Asking],
  ['connect', Hosts],
] as const;

function end() {
  setSetting('tour', 'done');
  closeModal();
}

function Tour() {
  const at = useSignal(0);
  const [name, Body] = steps[at.value] ?? steps[0];
  const last = at.value === steps.length - 1;
  return (
    <Modal label={t('tour')} class="tour" onCancel={end}>
      <div class="stack">
        <header aria-live="polite">
          <h2>{t(`tour.${name}`)}</h2>
          <p class="muted">{t(`tour.${name}.text`)}</p>
        </header>
        <Body />
        <div class="actions">
          <span class="grow muted small">
            {at.value + 1} / {steps.length}
          </span>
          {!last && (
            <button type="button" class="quiet" onClick={end}>
              {t('tour.skip')}
            </button>
          )}
          <button type="button" class="primary" onClick={() => (last ? end() : at.value++)}>
            {t(last ? 'tour.done' : 'tour.next')}
          </button>
        </div>
      </div>
    </Modal>
  );
}

export function startTour(): void {
  modal.value = <Tour />;
}

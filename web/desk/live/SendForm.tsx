import type { Signal } from '@preact/signals';
import type { ComponentChildren } from 'preact';
import { t } from '../text/text.ts';
import { Icon } from '../ui/Icon.tsx';
import { Menu } from '../ui/Menu.tsx';
import { submits } from '../ui/parts.tsx';
import { ChevronDown } from '../vendor/icons.ts';

const longestNote = 500;

interface Props {
  readers: string[];
  /** Whom it goes to, if that needs no choice. */
  to: string | undefined;
  /** The note that `to` has already, if it has been sent. */
  sent?: string | undefined;
  note: Signal<string>;
  /** There is nothing to send the note with. */
  disabled?: boolean;
  send: (client: string, note: string) => unknown;
  children: ComponentChildren;
}

/** A note, and the way to an agent. */
export function SendForm({ readers, to, sent, note, disabled = false, send, children }: Props) {
  const choices = readers.map((who) => ({ label: t('pick.send.to', { who }), run: () => send(who, note.value) }));
  return (
    <form class="line" onSubmit={submits(() => to && send(to, note.value))}>
      {readers.length === 0 ? (
        <span class="grow muted small">{t('pick.nobody')}</span>
      ) : (
        <input
          class="grow"
          aria-label={t('pick.note')}
          placeholder={t('pick.note')}
          maxLength={longestNote}
          value={note.value}
          onInput={(event) => {
            note.value = event.currentTarget.value;
          }}
        />
      )}
      {to
        ? note.value !== sent && (
            <button type="submit" class="primary" disabled={disabled} title={t('pick.send.to', { who: to })}>
              {t(sent === undefined ? 'pick.send' : 'pick.send.note')}
            </button>
          )
        : readers.length > 0 && (
            <Menu class="primary" label={t('pick.send')} choices={choices} disabled={disabled}>
              {t('pick.send')}
              <Icon of={ChevronDown} />
            </Menu>
          )}
      {children}
    </form>
  );
}

import { useSignal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { PageDialog } from '../link/types.ts';
import { act } from '../state/toasts.ts';
import { t } from '../text/text.ts';
import { submits } from '../ui/parts.tsx';

/** A page's alert, confirmation or prompt, which its picture does not show. */
export function PageQuestion({ tab, dialog }: { tab: string; dialog: PageDialog }) {
  const text = useSignal(dialog.default ?? '');
  const form = useRef<HTMLFormElement>(null);
  const prompts = dialog.kind === 'prompt';
  const answer = (accept: boolean) =>
    act('tab.dialog', { tab, accept, text: accept && prompts ? text.value : undefined });

  // It takes the keyboard only from its own page, and gives it back.
  useLayoutEffect(() => {
    const before = document.activeElement as HTMLElement | null;
    if (!form.current?.closest('.screen')?.contains(before)) return undefined;
    form.current.querySelector<HTMLElement>('input, .primary')?.focus();
    return () => before?.focus();
  }, []);

  return (
    <div class="veil" role="alertdialog" aria-label={t('live.says')}>
      <form
        ref={form}
        class="card stack"
        onSubmit={submits(() => answer(true))}
        onKeyDown={(event) => event.key === 'Escape' && answer(false)}
      >
        <strong>{t(dialog.kind === 'beforeunload' ? 'live.leave' : 'live.says')}</strong>
        {dialog.message && <blockquote>{dialog.message}</blockquote>}
        {prompts && (
          <input
            aria-label={t('live.answer')}
            value={text.value}
            onInput={(event) => {
              text.value = event.currentTarget.value;
            }}
          />
        )}
        <div class="actions">
          {dialog.kind !== 'alert' && (
            <button type="button" onClick={() => answer(false)}>
              {t('cancel')}
            </button>
          )}
          <button type="submit" class="primary">
            {t('ok')}
          </button>
        </div>
      </form>
    </div>
  );
}

import type { Signal } from '@preact/signals';
import type { Tab } from '../link/types.ts';
import { act } from '../state/toasts.ts';
import { t } from '../text/text.ts';
import { IconButton } from '../ui/Icon.tsx';
import { X } from '../vendor/icons.ts';
import { usePicks } from './picked.ts';
import { SendForm } from './SendForm.tsx';
import { copySelection } from './selection.ts';

const shownLength = 200;

/** Offers to send or copy the text that is selected in a live page. */
export function SelectionBar({ tab, selected }: { tab: Tab; selected: Signal<string> }) {
  const state = usePicks(tab.id);
  function close() {
    selected.value = '';
  }
  async function send(client: string, note: string) {
    if ((await act('tab.send_selection', { tab: tab.id, client, note })).ok) close();
  }
  function copy() {
    copySelection(Promise.resolve(selected.value));
    close();
  }
  if (!state) return null;
  return (
    <section class="selection card stack" aria-label={t('pick.selection')}>
      <div class="line">
        <q class="grow clip muted">{selected.value.trim().slice(0, shownLength)}</q>
        <IconButton of={X} label={t('pick.dismiss')} onClick={close} />
      </div>
      <SendForm readers={state.readers} to={state.obvious} send={send}>
        <button type="button" onClick={copy}>
          {t('pick.copy')}
        </button>
      </SendForm>
    </section>
  );
}

import { useSignal, useSignalEffect } from '@preact/signals';
import { useEffect } from 'preact/hooks';
import { call } from '../desk/link/socket.ts';
import type { Tab } from '../desk/link/types.ts';
import { FillButton, Offer, Protection } from '../desk/live/Logins.tsx';
import { Ownership } from '../desk/live/Ownership.tsx';
import { PickButton, Picks } from '../desk/live/Picks.tsx';
import { Inbox } from '../desk/panes/Inbox.tsx';
import { TabButton } from '../desk/panes/TabButton.tsx';
import { Toasts } from '../desk/shell/Toasts.tsx';
import { StopAll, Working } from '../desk/shell/Working.tsx';
import { feed, tabs, workspaces } from '../desk/state/feeds.ts';
import { findTab, waiting } from '../desk/state/tabs.ts';
import { act } from '../desk/state/toasts.ts';
import { t } from '../desk/text/text.ts';
import { confirmLoss, modal } from '../desk/ui/Modal.tsx';
import { Scroll } from '../desk/ui/parts.tsx';
import { latest, type Marks, place } from './marks.ts';

const marks = feed<Marks>('tab.marks', undefined);

/** Returns the tab beside the panel. While the console is in front, that is the one that was before it. */
function useFront(): Tab | undefined {
  const id = useSignal<string | undefined>(undefined);
  const switches = useSignal(0);
  useEffect(() => {
    const count = () => {
      switches.value++;
    };
    chrome.tabs.onActivated.addListener(count);
    return () => chrome.tabs.onActivated.removeListener(count);
  }, []);
  useSignalEffect(() => {
    void switches.value;
    Promise.all([place(marks.value?.tabs ?? []), chrome.windows.getCurrent()]).then(([placed, window]) => {
      id.value = latest(placed, window.id)?.mark?.id;
    });
  });
  return findTab(id.value);
}

const endSession = () =>
  confirmLoss(t('session.end'), t('session.end.loss'), t('session.end.verb'), () => call('session.close'));

export function Overview() {
  const front = useFront();
  const beside = location.search ? undefined : front;
  return (
    <main class="companion column">
      <header class="line">
        <h1 class="grow">
          <Working />
        </h1>
        <StopAll />
      </header>
      <Scroll label="Cohelm">
        <div class="stack">
          {waiting.value > (beside?.message ? 1 : 0) && (
            <section class="stack">
              <h2>{t('pane.inbox')}</h2>
              <Inbox except={beside} />
            </section>
          )}
          {tabs.value?.map(
            (tab) =>
              tab.offer && (
                <div key={tab.id} class="card">
                  <Offer tab={tab} />
                </div>
              ),
          )}
          {beside && (
            <section class="card stack">
              <div class="line">
                <h2 class="grow clip">{t('panel.tab')}</h2>
                <FillButton tab={beside} />
                <PickButton tab={beside} />
              </div>
              <Ownership tab={beside} />
              <Protection tab={beside} />
              <Picks tab={beside} />
            </section>
          )}
          {workspaces.value?.map(({ id, name }) => {
            const own = tabs.value?.filter((tab) => tab.workspace === id) ?? [];
            return (
              own.length > 0 && (
                <section key={id} class="card">
                  <h2 class="clip">{name}</h2>
                  <ul>
                    {own.map((tab) => (
                      <li key={tab.id} class="item">
                        <TabButton tab={tab} current={tab === front} />
                      </li>
                    ))}
                  </ul>
                </section>
              )
            );
          })}
          {tabs.value?.length === 0 && <p class="empty">{t('panel.empty')}</p>}
        </div>
      </Scroll>
      {location.search && <p class="muted small">{t('console.why')}</p>}
      {marks.value && (
        <button type="button" onClick={marks.value.isolated ? endSession : () => act('desk.show')}>
          {t(marks.value.isolated ? 'session.end' : 'menu.desk')}
        </button>
      )}
      {modal.value}
      <Toasts />
    </main>
  );
}

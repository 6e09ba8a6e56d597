import { waiting } from '../state/tabs.ts';
import { t } from '../text/text.ts';
import { Icon } from '../ui/Icon.tsx';
import { current, show } from './layout.ts';
import { Pane, plainPanes } from './panes.tsx';

/** The Desk in a narrow window: one pane, above a bar that leads to the others. */
export function Column() {
  return (
    <>
      <main class="pane">
        <Pane id={current.value} />
      </main>
      <nav class="bottom-bar">
        {(['workspaces', 'inbox', 'timeline', 'home'] as const).map((id) => (
          <button key={id} type="button" class="quiet" aria-current={current.value === id} onClick={() => show(id)}>
            <span class="line">
              <Icon of={plainPanes[id].icon} />
              {id === 'inbox' && waiting.value > 0 && <span class="count">{waiting.value}</span>}
            </span>
            {t(`pane.${id}`)}
          </button>
        ))}
      </nav>
    </>
  );
}

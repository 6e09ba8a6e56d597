import { type Signal, useSignal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Failure, Tab, View } from '../link/types.ts';
import { findTab, titleOf } from '../state/tabs.ts';
import { t } from '../text/text.ts';
import { Empty } from '../ui/parts.tsx';
import { CircleAlert } from '../vendor/icons.ts';
import { watchFrames } from './frames.ts';
import { sender } from './input.ts';
import { followKeyboard } from './keyboard.ts';
import { shownStanding } from './Ownership.tsx';
import { PageQuestion } from './PageQuestion.tsx';
import { followPointer } from './pointer.ts';
import { SelectionBar } from './SelectionBar.tsx';
import { copySelection, selectionOf } from './selection.ts';

/** The picture of a page, which takes the person's input. */
export function Screen({ tab, view }: { tab: Tab; view: Signal<View | undefined> }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const failure = useSignal<Failure | undefined>(undefined);
  const painted = useSignal(false);
  const attempt = useSignal(0);
  const selected = useSignal('');
  const note = useSignal('');

  useLayoutEffect(() => {
    if (!canvas.current || !field.current) return undefined;
    const life = new AbortController();
    const { send, inTurn } = sender(tab.id, async () => {
      const text = await selectionOf(tab.id);
      if (!life.signal.aborted) selected.value = text;
    });
    watchFrames(tab.id, canvas.current, {
      heard({ data, error }) {
        failure.value = error ?? undefined;
        if (data?.url !== view.peek()?.url) selected.value = '';
        if (data && JSON.stringify(data) !== JSON.stringify(view.peek())) view.value = data;
      },
      painted() {
        painted.value = true;
      },
      signal: life.signal,
    });
    followKeyboard(field.current, {
      send,
      picking: () => !!findTab(tab.id)?.picking,
      copy: () => copySelection(inTurn(() => selectionOf(tab.id))),
      signal: life.signal,
    });
    followPointer(canvas.current, {
      send,
      view: () => view.peek(),
      hovers: () => shownStanding(findTab(tab.id) ?? tab) !== 'agent',
      takeKeyboard: () => field.current?.focus({ preventScroll: true }),
      signal: life.signal,
    });
    return () => life.abort();
  }, [tab.id, attempt.value]);

  const dialog = view.value?.dialog;
  return (
    <div class={`screen ${shownStanding(tab)}${tab.picking ? ' picking' : ''}`}>
      <textarea
        ref={field}
        aria-label={t('live.keyboard')}
        autocapitalize="off"
        autocomplete="off"
        spellcheck={false}
      />
      <canvas
        ref={canvas}
        role="img"
        aria-label={t('live.picture', { title: titleOf(tab) })}
        hidden={!painted.value || !!failure.value}
      />
      {failure.value ? (
        <Empty icon={CircleAlert} title={failure.value.message}>
          <button type="button" onClick={() => attempt.value++}>
            {t('retry')}
          </button>
        </Empty>
      ) : (
        !painted.value && (
          <p class="empty" role="status">
            {t('live.waiting')}
          </p>
        )
      )}
      {(selected.value.trim() || note.value) && !tab.picking && (
        <SelectionBar tab={tab} selected={selected} note={note} />
      )}
      {dialog && <PageQuestion key={dialog.message} tab={tab.id} dialog={dialog} />}
    </div>
  );
}

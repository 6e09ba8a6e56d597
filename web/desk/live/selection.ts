// The text that is selected in a live page, and the person's clipboard.
import { call } from '../link/socket.ts';
import { report } from '../state/toasts.ts';
import { t } from '../text/text.ts';

/** A page that cannot answer, as behind a dialog, has no selection. */
export async function selectionOf(tab: string): Promise<string> {
  return (await call<{ text: string }>('tab.selection', { tab })).data?.text ?? '';
}

/** Call it during the click or key that asks for it: Safari lets no later write through. No text leaves the clipboard as it is. */
export async function copySelection(text: Promise<string>): Promise<void> {
  const blob = text.then((words) => (words ? new Blob([words], { type: 'text/plain' }) : Promise.reject()));
  try {
    await navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })]);
  } catch {
    if (await text) report({ code: 'denied', message: t('pick.uncopied') });
  }
}

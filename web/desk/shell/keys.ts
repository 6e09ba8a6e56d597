// The keys that belong to the Desk wherever the focus is, the live view included.
const mac = navigator.userAgent.includes('Mac');

export const keyNames = mac
  ? { palette: '⌘K', inbox: '⌥⇧N', stop: '⌥⇧S' }
  : { palette: 'Ctrl+K', inbox: 'Alt+Shift+N', stop: 'Alt+Shift+S' };

export function deskKey(event: KeyboardEvent): keyof typeof keyNames | undefined {
  const { altKey, shiftKey, ctrlKey, metaKey, code } = event;
  if ((mac ? metaKey : ctrlKey) && !altKey && !shiftKey) return code === 'KeyK' ? 'palette' : undefined;
  if (!altKey || !shiftKey || ctrlKey || metaKey) return undefined;
  return code === 'KeyN' ? 'inbox' : code === 'KeyS' ? 'stop' : undefined;
}

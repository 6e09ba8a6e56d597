// Hears what the page asks of the browser, from the hook in asks.ts. That hands over a detached node before any script
// of the page has run, and then signals by events on it.

export const ASKS_LINE = 'cohelm-asks';

const PERMISSIONS = ['geolocation', 'notifications', 'camera', 'microphone', 'clipboard-read'] as const;

/** A permission, or a step through the tab's history. */
export type Ask = (typeof PERMISSIONS)[number] | 'history';

const wanted = new Set<string>();

export function hearAsks(tell: (message: string) => void): void {
  function connect(event: Event): void {
    const line = (event as FocusEvent).relatedTarget;
    line?.addEventListener('history', () => tell('asks history'));
    for (const name of PERMISSIONS) {
      line?.addEventListener(name, () => {
        if (!wanted.has(name)) tell('asks permission');
        wanted.add(name);
      });
    }
  }
  addEventListener(ASKS_LINE, connect, { once: true });
}

/** Names the permissions that the page has asked for since the last call, and that nobody has decided on. */
export async function undecided(): Promise<string[]> {
  const names = [...wanted] as PermissionName[];
  wanted.clear();
  const states = await Promise.all(names.map((name) => navigator.permissions.query({ name }).catch(() => undefined)));
  return names.filter((_, i) => states[i]?.state === 'prompt');
}

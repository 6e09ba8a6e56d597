// Runs in the page's own world, the only place from which these requests to the browser can be seen, and tells the
// probe of them. A page that subverts it gains no permission and passes no gate.
import { ASKS_LINE, type Ask } from './asked';

// The page may replace any built-in later.
const { apply } = Reflect;
const NativeEvent = Event;
const dispatch = EventTarget.prototype.dispatchEvent;
const line = document.createComment('');
dispatchEvent(new FocusEvent(ASKS_LINE, { relatedTarget: line }));

function announce(owner: object | undefined, methods: string[], asks: (args: unknown[]) => Ask[]): void {
  for (const name of methods) {
    const method: unknown = owner && Reflect.get(owner, name);
    if (!owner || typeof method !== 'function') continue;
    const announcing = new Proxy(method, {
      apply(target, self, args: unknown[]) {
        const all = asks(args);
        for (let i = 0; i < all.length; i++) apply(dispatch, line, [new NativeEvent(all[i] as Ask)]);
        return apply(target, self, args);
      },
    });
    Reflect.set(owner, name, announcing);
  }
}

function devices(args: unknown[]): Ask[] {
  const wanted = args[0] as MediaStreamConstraints | undefined;
  if (!wanted?.video) return ['microphone'];
  return wanted.audio ? ['camera', 'microphone'] : ['camera'];
}

announce(History.prototype, ['back', 'forward', 'go'], () => ['history']);
// Some of these exist only on secure pages.
announce(globalThis.Geolocation?.prototype, ['getCurrentPosition', 'watchPosition'], () => ['geolocation']);
announce(globalThis.Notification, ['requestPermission'], () => ['notifications']);
announce(globalThis.MediaDevices?.prototype, ['getUserMedia'], devices);
announce(globalThis.Clipboard?.prototype, ['read', 'readText'], () => ['clipboard-read']);

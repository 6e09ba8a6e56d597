// Runs in the page's own world, the only place from which its timers can be seen. It tells the probe whether timers
// and animation frames that the latest action set off are still pending. A page that subverts it changes only how
// long an action waits, which is bounded elsewhere.
import './asks';
import { HANDSHAKE, type Signal } from './line';

/** A timer up to this long is waited for. */
const SHORT_MS = 750;
/** A chain of timers is followed this far, and further only while it keeps changing the document. */
const CHAIN = 3;

// The page may replace any built-in later.
const { apply } = Reflect;
const NativeEvent = Event;
const dispatch = EventTarget.prototype.dispatchEvent;
const line = document.createComment('');
const signal = (name: Signal) => apply(dispatch, line, [new NativeEvent(name)]);
const on = (name: Signal, listener: () => void) => line.addEventListener(name, listener);

let action = 0; // the page's load is the first
let pending: Record<string, true> = Object.create(null);
let count = 0;
let fruitless = 0;
/** The callback that is running, or whose promise reactions are. */
let running: { action: number; depth: number } | undefined;

on('begin', () => {
  action++;
  pending = Object.create(null);
  count = fruitless = 0;
  running = undefined;
});
on('changed', () => {
  fruitless = 0;
});
dispatchEvent(new FocusEvent(HANDSHAKE, { relatedTarget: line }));

function finish(key: string): void {
  if (!pending[key]) return;
  delete pending[key];
  if (--count === 0) signal('idle');
}

/** Outlasts the reactions that a callback queued, so that `await sleep()` in a polling loop stays with its loop. */
async function leave(origin: typeof running): Promise<void> {
  for (let i = 0; i < 8; i++) await undefined;
  if (running === origin) running = undefined;
}

function hookStart(name: 'setTimeout' | 'setInterval' | 'requestAnimationFrame', kind: string): void {
  const handler: ProxyHandler<(...args: unknown[]) => number> = {
    apply(start, self, args: unknown[]) {
      const callback = args[0];
      if (typeof callback !== 'function') return apply(start, self, args);
      const origin = { action: running?.action ?? action, depth: (running?.depth ?? 0) + 1 };
      const short = kind === 'frame' || !(typeof args[1] === 'number' && args[1] > SHORT_MS);
      const follows = short && origin.action === action && (origin.depth <= CHAIN || fruitless < CHAIN);
      if (!follows) origin.action = -1;
      // A method keeps its name when minified, by which Cohelm leaves it out of stack traces.
      args[0] = {
        cohelmTimer(this: unknown, ...values: unknown[]) {
          running = origin;
          if (origin.action === action) fruitless++;
          try {
            return apply(callback, this, values);
          } finally {
            finish(key);
            leave(origin);
          }
        },
      }.cohelmTimer;
      const id = apply(start, self, args);
      const key = kind + id;
      if (follows) {
        pending[key] = true;
        if (count++ === 0) signal('busy');
      }
      return id;
    },
  };
  Object.assign(window, { [name]: new Proxy(window[name] as (...args: unknown[]) => number, handler) });
}

function hookCancel(name: 'clearTimeout' | 'clearInterval' | 'cancelAnimationFrame', kind: string): void {
  const handler: ProxyHandler<(id: number) => void> = {
    apply(cancel, self, args: unknown[]) {
      if (typeof args[0] === 'number') finish(kind + args[0]);
      return apply(cancel, self, args);
    },
  };
  Object.assign(window, { [name]: new Proxy(window[name], handler) });
}

hookStart('setTimeout', 'timer');
hookStart('setInterval', 'timer');
hookStart('requestAnimationFrame', 'frame');
hookCancel('clearTimeout', 'timer');
hookCancel('clearInterval', 'timer');
hookCancel('cancelAnimationFrame', 'frame');

// The one connection to the daemon. Subscriptions outlive a drop; calls do not, as a repeat might act twice.
import { signal } from '@preact/signals';
import type { Result } from './types.ts';

export const link = signal<'connecting' | 'ready' | 'dropped' | 'refused'>('connecting');

const tokenKey = 'cohelm.token';
const unauthorised = 4401;
const longestRetry = 5000;
const offline: Result<never> = { ok: false, error: { code: 'offline', message: '' } };

type Listener = (result: Result) => void;
const calls = new Map<number, Listener>();
const subscriptions = new Map<number, { request: object; listener: Listener }>();
let socket: WebSocket | undefined;
let lastID = 0;

function send(message: object): void {
  if (link.peek() === 'ready') socket?.send(JSON.stringify(message));
}

export function call<T>(path: string, args: object = {}): Promise<Result<T>> {
  if (link.peek() !== 'ready') return Promise.resolve(offline);
  return new Promise((resolve) => {
    const id = ++lastID;
    calls.set(id, resolve as Listener);
    send({ id, call: path, args });
  });
}

/** Tells the listener of each change, until the function that it returns is called. */
export function subscribe<T>(path: string, args: object, listener: (result: Result<T>) => void): () => void {
  const id = ++lastID;
  const request = { id, subscribe: path, args };
  subscriptions.set(id, { request, listener: listener as Listener });
  send(request);
  return () => {
    subscriptions.delete(id);
    send({ id, cancel: true });
  };
}

function connect(token: string, retry: number): void {
  const opened = new WebSocket(`${location.origin.replace(/^http/, 'ws')}/ws`);
  socket = opened;
  opened.onopen = () => opened.send(JSON.stringify({ token }));
  opened.onmessage = (event) => {
    const { ready, id, result } = JSON.parse(event.data) as { ready?: boolean; id: number; result: Result };
    if (ready) {
      for (const { request } of subscriptions.values()) opened.send(JSON.stringify(request));
      link.value = 'ready';
      return;
    }
    (calls.get(id) ?? subscriptions.get(id)?.listener)?.(result);
    calls.delete(id);
  };
  opened.onclose = ({ code }) => {
    const wait = link.peek() === 'ready' ? 250 : retry;
    link.value = code === unauthorised ? 'refused' : 'dropped';
    for (const answer of calls.values()) answer(offline);
    calls.clear();
    if (code !== unauthorised) setTimeout(() => connect(token, Math.min(wait * 2, longestRetry)), wait);
  };
}

/** Trades the link's one-time code for a token, which stays with this browser tab. */
async function redeem(code: string): Promise<void> {
  history.replaceState(null, '', location.pathname);
  const request = { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify({ code }) };
  const response = await fetch('/api/session', request).catch(() => undefined);
  if (response?.ok) sessionStorage.setItem(tokenKey, ((await response.json()) as { token: string }).token);
}

export async function signIn(): Promise<void> {
  // A new link that is pasted over the old one changes only the fragment.
  addEventListener('hashchange', () => location.reload());
  if (location.hash.length > 1) await redeem(location.hash.slice(1));
  const token = sessionStorage.getItem(tokenKey);
  if (token) connect(token, 250);
  else link.value = 'refused';
}

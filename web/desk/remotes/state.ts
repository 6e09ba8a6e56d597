import type { Failure } from '../link/types.ts';
import { feed } from '../state/feeds.ts';
import { language } from '../text/text.ts';

export type Auth = 'agent' | 'key' | 'password' | 'anonymous';

export interface Remote {
  name: string;
  url: string;
  auth: Auth;
  fingerprint?: string;
}

export type Tally = Record<'folders' | 'new' | 'replaced' | 'deleted' | 'skipped' | 'bytes', number>;

export interface Transfer extends Tally {
  id: string;
  client?: string;
  from: string;
  to: string;
  state: 'queued' | 'running' | 'reconnecting' | 'done' | 'failed' | 'cancelled';
  bytes_done: number;
  steps: number;
  steps_done: number;
  current?: string;
  error?: Failure;
}

export interface Plan extends Tally {
  id: string;
  unchanged: number;
  steps: { action: 'mkdir' | 'copy' | 'replace' | 'delete' | 'skip'; name: string }[];
  next?: number;
}

export const remotes = feed<Remote[]>('remote.list', []);
export const transfers = feed<Transfer[]>('transfer.watch', []);

export const ended = ({ state }: Transfer) => state === 'done' || state === 'failed' || state === 'cancelled';

const units = ['B', 'kB', 'MB', 'GB', 'TB'];

export function size(bytes: number): string {
  const rank = Math.min(Math.floor(Math.log10(bytes || 1) / 3), units.length - 1);
  return `${(bytes / 1000 ** rank).toLocaleString(language.value, { maximumFractionDigits: 1 })} ${units[rank]}`;
}

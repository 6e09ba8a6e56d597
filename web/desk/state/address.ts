import { setting } from './settings.ts';

export const engines: Record<string, string> = {
  DuckDuckGo: 'https://duckduckgo.com/?q=',
  Google: 'https://www.google.com/search?q=',
  Bing: 'https://www.bing.com/search?q=',
  Baidu: 'https://www.baidu.com/s?wd=',
  Naver: 'https://search.naver.com/search.naver?query=',
};

export const engine = () => Object.keys(engines).find((name) => name === setting('search')) ?? 'DuckDuckGo';

const withScheme = /^([a-z][a-z\d+.-]*:\/\/|about:)/i;
const local = /^(([\w-]+\.)*localhost|\d{1,3}(\.\d{1,3}){3}|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i;
const named = /^[^\s/?#@:]+\.\p{L}[\p{L}\d-]+(:\d+)?([/?#]|$)/u;

/** Returns where the words in an address bar lead: to that address, or else to a search. */
export function destination(typed: string): string {
  const words = typed.trim();
  if (withScheme.test(words)) return words;
  if (local.test(words)) return `http://${words}`;
  if (named.test(words)) return `https://${words}`;
  return engines[engine()] + encodeURIComponent(words);
}

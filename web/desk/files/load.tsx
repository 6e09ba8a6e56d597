import { useEffect, useState } from 'preact/hooks';
import { link } from '../link/socket.ts';
import type { Result } from '../link/types.ts';
import { inWords } from '../state/toasts.ts';
import { t } from '../text/text.ts';
import { Icon } from '../ui/Icon.tsx';
import { Loading } from '../ui/parts.tsx';
import { CircleAlert } from '../vendor/icons.ts';

/** Gives the result of a load, which runs again when its inputs change or the link comes back. The last result stays meanwhile. */
export function useLoad<T>(
  load: (signal: AbortSignal) => Promise<Result<T> | undefined>,
  inputs: unknown[],
): Result<T> | undefined {
  const [result, setResult] = useState<Result<T>>();
  const ready = link.value === 'ready';
  useEffect(() => {
    if (!ready && result) return;
    const life = new AbortController();
    load(life.signal).then(
      (loaded) =>
        life.signal.aborted || setResult((last) => (last && loaded?.error?.code === 'offline' ? last : loaded)),
    );
    return () => life.abort();
  }, [...inputs, ready]);
  return result;
}

export function Problem({ text, next }: { text: string; next?: string | undefined }) {
  return (
    <div class="empty" role="alert">
      <Icon of={CircleAlert} />
      <strong class="sentence">{text}</strong>
      {next && <p class="sentence">{next}</p>}
    </div>
  );
}

/** Stands in for what has not loaded. */
export const Unloaded = ({ result }: { result: Result | undefined }) =>
  result ? <Problem text={inWords(result.error).text} /> : <Loading />;

export const failure = (code: string, message: string): Result<never> => ({ ok: false, error: { code, message } });

export type CodeMirror = typeof import('../vendor/codemirror.ts');

export const loadCodeMirror = (): Promise<Result<CodeMirror>> =>
  import('../vendor/codemirror.ts').then(
    (data) => ({ ok: true, data }),
    () => failure('viewer', t('file.viewer.missing')),
  );

// The controls that the Passwords page's forms share.
import type { Signal } from '@preact/signals';
import type { Failure, Result } from '../link/types.ts';
import { inWords } from '../state/toasts.ts';
import { t } from '../text/text.ts';
import { Row, Select } from '../ui/parts.tsx';

interface FieldProps {
  label: string;
  value: Signal<string>;
  hint?: string | undefined;
  placeholder?: string | undefined;
  secret?: boolean;
  required?: boolean;
}

export function Field({ label, value, hint, placeholder, secret, required }: FieldProps) {
  const type: object = { type: secret ? 'password' : 'text' };
  return (
    <div class="field">
      <label>
        {label}
        <input
          {...type}
          autocomplete="off"
          spellcheck={false}
          required={required}
          placeholder={placeholder}
          value={value.value}
          onInput={(event) => {
            value.value = event.currentTarget.value;
          }}
        />
      </label>
      {hint && <p class="muted small">{hint}</p>}
    </div>
  );
}

export function FileField({ label, onPick }: { label: string; onPick: (file: File) => void }) {
  return (
    <div class="field">
      <label>
        {label}
        <input type="file" required onChange={({ currentTarget: { files } }) => files?.[0] && onPick(files[0])} />
      </label>
    </div>
  );
}

export function Problem({ failure }: { failure: Failure }) {
  const { text, next } = inWords(failure);
  return (
    <div class="problem" role="alert">
      <p class="sentence">{text}</p>
      {next && <p class="sentence muted small">{next}</p>}
    </div>
  );
}

export const resolutions = ['keep', 'replace', 'both'] as const;
export type Resolution = (typeof resolutions)[number];

export function OnConflict({ value, onPick }: { value: Resolution; onPick: (value: Resolution) => void }) {
  return (
    <Row label={t('vault.conflicts')} hint={t('vault.conflicts.hint')}>
      <Select
        label={t('vault.conflicts')}
        value={value}
        options={resolutions.map((name) => [name, t(`vault.conflicts.${name}`)])}
        onPick={(name) => onPick(name as Resolution)}
      />
    </Row>
  );
}

/** Refuses a new passphrase that was not typed the same twice, or is too short. */
export function checkPassphrase(first: string, second: string): Result | undefined {
  const message = first !== second ? t('vault.differ') : [...first].length < 8 ? t('vault.short') : '';
  return message ? { ok: false, error: { code: 'invalid_argument', message } } : undefined;
}

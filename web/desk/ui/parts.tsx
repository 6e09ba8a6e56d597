// The small pieces that panes are made of.
import type { IconNode } from 'lucide';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Standing } from '../state/tabs.ts';
import { t } from '../text/text.ts';
import { type Chooser, useChoice } from './choice.ts';
import { Icon } from './Icon.tsx';

interface Parent {
  children?: ComponentChildren;
}

/** Shows who has a tab by shape as well as colour: full, half or hollow. */
export function Dot({ standing }: { standing: Standing }) {
  return <span class={`dot ${standing}`} />;
}

export function Empty({ icon, title, children }: Parent & { icon: IconNode; title: string }) {
  return (
    <div class="empty">
      <Icon of={icon} />
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

export function Loading() {
  return (
    <p class="empty" role="status">
      {t('loading')}
    </p>
  );
}

/** Scrolls its content, from the keyboard too. */
export function Scroll({ label, children }: Parent & { label: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the keyboard
    <section class="scroll" aria-label={label} tabIndex={0}>
      {children}
    </section>
  );
}

export function Page({ title, lead, children }: Parent & { title: string; lead: string }) {
  return (
    <Scroll label={title}>
      <div class="page">
        <header>
          <h2>{title}</h2>
          <p class="muted">{lead}</p>
        </header>
        {children}
      </div>
    </Scroll>
  );
}

export function Row({ label, hint, children }: Parent & { label: string; hint?: string | undefined }) {
  return (
    <div class="row">
      <div class="grow">
        {label}
        {hint && <p class="muted small">{hint}</p>}
      </div>
      {children}
    </div>
  );
}

export function Table({ heads, children }: Parent & { heads: string[] }) {
  return (
    <table>
      <thead>
        <tr>
          {heads.map((head) => (
            <th key={head} scope="col">
              {head}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

interface SelectProps {
  label: string;
  value: string;
  options: (readonly [value: string, label: string])[];
  onPick: Chooser<string>;
}

export function Select({ label, value, options, onPick }: SelectProps) {
  const [shown, pick] = useChoice(value, onPick);
  // On input, which comes first: a render between that and the change event would put the old value back.
  return (
    <select aria-label={label} value={shown} onInput={(event) => pick(event.currentTarget.value)}>
      {options.map(([id, text]) => (
        <option key={id} value={id}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function Switch({ label, on, onFlip }: { label: string; on: boolean; onFlip: Chooser<boolean> }) {
  const [shown, pick] = useChoice(on, onFlip);
  return (
    <button
      type="button"
      class="switch"
      role="switch"
      aria-label={label}
      aria-checked={shown}
      onClick={() => pick(!shown)}
    />
  );
}

interface CountProps {
  label: string;
  value: number;
  most: number;
  onSet: Chooser<number>;
}

/** A whole number from 1 up, which is handed on when the person leaves the field or presses Enter. */
export function Count({ label, value, most, onSet }: CountProps) {
  const [shown, pick] = useChoice(value, onSet);
  const field = useRef<HTMLInputElement>(null);
  // Not an attribute, which any render would write over what is being typed.
  useLayoutEffect(() => {
    if (field.current) field.current.valueAsNumber = shown;
  }, [shown]);
  return (
    <input
      ref={field}
      type="number"
      required
      min={1}
      max={most}
      aria-label={label}
      onChange={({ currentTarget }) => currentTarget.reportValidity() && pick(currentTarget.valueAsNumber)}
    />
  );
}

export function Filter({ label, value, onType }: { label: string; value: string; onType: (text: string) => void }) {
  return (
    <input
      class="grow"
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      onInput={(event) => onType(event.currentTarget.value)}
    />
  );
}

/** Reports whether each word of a query is somewhere in the texts. */
export function matches(query: string, ...texts: (string | undefined)[]): boolean {
  const all = texts.join(' ').toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

/** Makes a form's submit handler, which keeps the browser from sending the form. */
export const submits = (run: () => unknown) => (event: Event) => {
  event.preventDefault();
  run();
};

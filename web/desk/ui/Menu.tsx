import type { ComponentChildren } from 'preact';
import { useId, useRef } from 'preact/hooks';

export interface Choice {
  label: string;
  run: () => unknown;
}

interface Props {
  label: string;
  choices: Choice[];
  class?: string;
  disabled?: boolean;
  /** What to know before choosing. */
  warning?: string | undefined;
  children: ComponentChildren;
}

const margin = 8;

/** A button with a list of actions. The browser's popover closes it on Escape, or a click elsewhere. */
export function Menu({ label, choices, class: look, disabled, warning, children }: Props) {
  const id = useId();
  const list = useRef<HTMLDivElement>(null);

  function open(event: Event) {
    event.preventDefault();
    const menu = list.current;
    if (!menu?.togglePopover()) return;
    const { right, bottom } = (event.currentTarget as Element).getBoundingClientRect();
    menu.style.left = `${Math.max(margin, right - menu.offsetWidth)}px`;
    menu.style.top = `${Math.min(bottom + 4, innerHeight - menu.offsetHeight - margin)}px`;
    menu.querySelector('button')?.focus();
  }

  function move(event: KeyboardEvent) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key !== 'Escape') event.stopPropagation();
    if (!step) return;
    event.preventDefault();
    const items = [...(list.current?.querySelectorAll('button') ?? [])];
    items.at((items.indexOf(event.target as HTMLButtonElement) + step) % items.length)?.focus();
  }

  return (
    <>
      <button
        type="button"
        class={look}
        aria-label={label}
        title={label}
        aria-haspopup="menu"
        popovertarget={id}
        disabled={disabled}
        onClick={open}
      >
        {children}
      </button>
      <div id={id} ref={list} class="menu" popover="auto" role="menu" aria-label={label} onKeyDown={move}>
        {warning && <p class="warning small">{warning}</p>}
        {choices.map((choice) => (
          <button
            key={choice.label}
            type="button"
            role="menuitem"
            disabled={disabled}
            onClick={() => {
              list.current?.hidePopover();
              choice.run();
            }}
          >
            {choice.label}
          </button>
        ))}
      </div>
    </>
  );
}

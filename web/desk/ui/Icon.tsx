import type { IconNode } from 'lucide';
import { h } from 'preact';

export function Icon({ of }: { of: IconNode }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      {of.map(([tag, attributes]) => h(tag, { ...attributes }))}
    </svg>
  );
}

export function IconButton({ of, label, onClick }: { of: IconNode; label: string; onClick: () => void }) {
  return (
    <button type="button" class="quiet square" aria-label={label} title={label} onClick={onClick}>
      <Icon of={of} />
    </button>
  );
}

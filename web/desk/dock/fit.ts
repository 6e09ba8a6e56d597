// Lends the inbox room from the timeline below it, while its cards need that.
import type { DockviewApi } from 'dockview';

/** The timeline keeps its title, its filter and an entry. */
const leastTimeline = 136;

export function inboxFitter(api: DockviewApi): () => void {
  let loan: { from: number; to: number } | undefined;
  return () => {
    const [inbox, timeline] = ['inbox', 'timeline'].map((id) => api.getPanel(id));
    if (!inbox || !timeline?.api.isVisible) return;
    const [above, below] = [
      inbox.group.element.getBoundingClientRect(),
      timeline.group.element.getBoundingClientRect(),
    ];
    if (above.left !== below.left || above.width !== below.width || above.bottom > below.top) return;
    const group = inbox.group.api;
    // A height that the person has set since is theirs.
    const from = loan?.to === group.height ? loan.from : group.height;
    const cards = inbox.group.element.querySelector<HTMLElement>('.inbox');
    const needed = cards ? above.height + cards.offsetHeight - (cards.parentElement?.clientHeight ?? 0) : 0;
    const height = Math.max(from, Math.min(Math.ceil(needed), above.height + below.height - leastTimeline));
    if (height !== group.height) {
      group.setSize({ height });
      group.setSize({ height: 2 * height - group.height }); // dockview takes a share of the gaps off
    }
    loan = { from, to: group.height };
  };
}

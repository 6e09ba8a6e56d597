// Whether the person is in the middle of something in the Desk.

/** Longer than the gap between two keys, or between aiming and clicking. */
const restAfter = 1000;

/** Returns a function that reports whether the person's hands are at rest. */
export function watchHands(signal: AbortSignal): () => boolean {
  let last = Number.NEGATIVE_INFINITY;
  let held = false;
  const hear = (types: string[], holds: (event: Event) => boolean) => {
    const note = (event: Event) => {
      [last, held] = [performance.now(), holds(event)];
    };
    for (const type of types) addEventListener(type, note, { capture: true, passive: true, signal });
  };
  hear(['pointerdown', 'pointermove', 'pointerup'], (event) => (event as PointerEvent).buttons > 0);
  // A drag or a scroll that the browser takes over cancels the pointer.
  hear(['pointercancel', 'dragend'], () => false);
  hear(['drag'], () => true);
  hear(['keydown', 'wheel', 'input'], () => held);
  return () =>
    !held && performance.now() - last >= restAfter && !document.querySelector('dialog[open], .menu:popover-open');
}

// The private line between the probe and the timer hook in the page's own world. The hook hands over a detached node
// before any script of the page has run, and both sides then signal by events on it.

export const HANDSHAKE = 'cohelm-line';

/** From the probe: an action begins; the document changed. From the hook: timers are pending; none are. */
export type Signal = 'begin' | 'changed' | 'busy' | 'idle';

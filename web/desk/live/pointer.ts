// Turns the mouse, and a finger, on the picture into input for the page.
import type { View } from '../link/types.ts';
import { modifiersOf, type Send } from './input.ts';

const buttonNames = ['left', 'middle', 'right', 'back', 'forward'];
const lineHeight = 40;
/** How far a finger may stray and still tap. */
const slop = 8;

interface Options {
  send: Send;
  view: () => View | undefined;
  /** Whether the page should feel a pointer that only passes over it. */
  hovers: () => boolean;
  takeKeyboard: () => void;
  signal: AbortSignal;
}

export function followPointer(canvas: HTMLCanvasElement, { send, view, hovers, takeKeyboard, signal }: Options): void {
  const scale = () => (view()?.width ?? 0) / canvas.getBoundingClientRect().width;
  function at(event: MouseEvent) {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: (event.clientX - left) * scale(), y: (event.clientY - top) * scale(), modifiers: modifiersOf(event) };
  }
  const press = (type: 'down' | 'up', event: MouseEvent) =>
    send({
      type,
      ...at(event),
      button: buttonNames[event.button],
      buttons: event.buttons,
      count: Math.min(event.detail || 1, 3),
    });

  let pressed = false;
  canvas.addEventListener(
    'mousedown',
    (event) => {
      event.preventDefault();
      pressed = true;
      takeKeyboard();
      press('down', event);
    },
    { signal },
  );
  // On the window, because a drag may leave the picture.
  addEventListener(
    'mouseup',
    (event) => {
      if (!pressed) return;
      event.preventDefault();
      pressed = event.buttons !== 0;
      press('up', event);
    },
    { signal },
  );
  addEventListener(
    'mousemove',
    (event) => {
      if (!pressed && (event.target !== canvas || !hovers())) return;
      const buttons = pressed ? event.buttons : 0;
      send({ type: 'move', ...at(event), buttons, button: buttons & 1 ? 'left' : undefined });
    },
    { signal },
  );
  canvas.addEventListener('contextmenu', (event) => event.preventDefault(), { signal });
  canvas.addEventListener(
    'wheel',
    (event) => {
      event.preventDefault();
      const unit = [1, lineHeight, view()?.height ?? 0][event.deltaMode] ?? 1;
      send({ type: 'wheel', ...at(event), dx: event.deltaX * unit, dy: event.deltaY * unit });
    },
    { signal, passive: false },
  );

  // A swipe scrolls the page. The browser itself makes a click of a tap.
  let finger: PointerEvent | undefined;
  let swiping = false;
  canvas.addEventListener(
    'pointerdown',
    (event) => {
      finger = event.pointerType === 'touch' ? event : undefined;
      swiping = false;
    },
    { signal },
  );
  canvas.addEventListener(
    'pointermove',
    (event) => {
      if (finger?.pointerId !== event.pointerId) return;
      const [dx, dy] = [finger.clientX - event.clientX, finger.clientY - event.clientY];
      swiping ||= Math.hypot(dx, dy) > slop;
      if (!swiping) return;
      finger = event;
      send({ type: 'wheel', ...at(event), dx: dx * scale(), dy: dy * scale() });
    },
    { signal },
  );
}

// The picture of an agent's page that the console shows while it stands in for it. The daemon calls these.
const image = Object.assign(new Image(), { className: 'still', popover: 'manual', alt: '' });
let watch = new AbortController();

const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));

export const still = {
  /** Hides the console, so that no input meant for the page works it. Says whether any came before clear. */
  touch(): Promise<boolean> {
    watch.abort();
    watch = new AbortController();
    const { signal } = watch;
    document.documentElement.append(image);
    image.showPopover();
    document.body.inert = true;
    return new Promise((resolve) => {
      for (const type of ['pointerdown', 'keydown', 'wheel']) addEventListener(type, () => resolve(true), { signal });
      signal.addEventListener('abort', () => resolve(false));
    });
  },

  async show(jpeg: string): Promise<void> {
    image.src = `data:image/jpeg;base64,${jpeg}`;
    await image.decode();
    await frame();
  },

  /** Waits a moment, in which the window may still be drawing the console. */
  clear(): void {
    const ending = watch;
    setTimeout(() => {
      if (ending.signal.aborted) return;
      ending.abort();
      image.remove();
      image.removeAttribute('src');
      document.body.inert = false;
    }, 200);
  },
};

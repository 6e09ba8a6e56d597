// A native <select> opens its menu outside the page, where no screencast shows it and no relayed click reaches it.
// This runs in the isolated world just before an event of the person's. If that event opens a list, the list is
// given `appearance: base-select` until it closes, and so the browser draws its menu inside the page.
const MARK = 'data-cohelm-list';
const ARMED_MS = 1000;
const CHECK_MS = 150;

function drawInPage(event: Event): void {
  const list = event.composedPath().find((node) => node instanceof HTMLSelectElement);
  if (!event.isTrusted || !list || list.multiple || list.size > 1 || list.hasAttribute(MARK)) return;
  const { appearance, font } = getComputedStyle(list);
  if (appearance === 'base-select') return;
  const sheet = new CSSStyleSheet();
  // The box is pinned, so that nothing moves under the pointer.
  sheet.replaceSync(`
    [${MARK}], [${MARK}]::picker(select) { appearance: base-select !important }
    [${MARK}] {
      box-sizing: border-box !important; width: ${list.offsetWidth}px !important; height: ${list.offsetHeight}px !important;
      min-width: 0 !important; min-height: 0 !important; padding-block: 0 !important;
      font: ${font}; align-items: center; white-space: nowrap; overflow: clip;
    }`);
  const root = list.getRootNode() as Document | ShadowRoot;
  root.adoptedStyleSheets.push(sheet);
  list.setAttribute(MARK, '');
  list.getBoundingClientRect(); // the style must hold before the browser opens the menu
  const timer = setInterval(() => {
    if (list.matches(':open')) return;
    clearInterval(timer);
    list.removeAttribute(MARK);
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  }, CHECK_MS);
}

let armed: AbortController | undefined;

export function armLists(): void {
  if (!CSS.supports('appearance', 'base-select')) return;
  armed?.abort();
  armed = new AbortController();
  const signal = AbortSignal.any([armed.signal, AbortSignal.timeout(ARMED_MS)]);
  addEventListener('pointerdown', drawInPage, { capture: true, signal });
  addEventListener('keydown', (event) => (event.key === ' ' || event.altKey) && drawInPage(event), {
    capture: true,
    signal,
  });
}

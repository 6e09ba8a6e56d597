// Runs in the page's own world, the only one in which React's records on an element can be seen.

interface Component {
  displayName?: unknown;
  name?: unknown;
  /** What forwardRef and memo wrap. */
  render?: Component;
  type?: Component;
}

interface Fiber {
  type?: Component | string | null;
  return?: Fiber | null;
  _debugSource?: { fileName?: string; lineNumber?: number } | null;
}

const SHOWN = 3;
const DEEPEST = 200;

function nameOf(type: Fiber['type']): string {
  if (!type || typeof type === 'string') return '';
  const name = [type, type.render, type.type].map((c) => c?.displayName || c?.name).find(Boolean);
  return typeof name === 'string' ? name : '';
}

/** The React components around an element, innermost first, and its source where a development build has that. */
export function componentOf(el: Element): string {
  const key = Object.keys(el).find((name) => /^__react(Fiber|InternalInstance)\$/.test(name));
  const own: Fiber | undefined = key && Reflect.get(el, key);
  const names: string[] = [];
  for (let fiber = own, depth = 0; fiber && names.length < SHOWN && depth < DEEPEST; depth++) {
    const name = nameOf(fiber.type);
    if (name && name !== names.at(-1)) names.push(name);
    fiber = fiber.return ?? undefined;
  }
  const source = own?._debugSource;
  return (names.join(' in ') + (source?.fileName ? ` (${source.fileName}:${source.lineNumber})` : '')).slice(0, 1000);
}

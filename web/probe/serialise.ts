// Runs in the page's own world, on the value of an expression that an agent has evaluated, or on a picked element.
export { componentOf } from './component';

const LONGEST = 200_000;

/** Writes a value as JSON. It awaits a promise, and calls a function, which is how models often wrap their code. */
export async function serialise(result: unknown): Promise<string> {
  const value: unknown = await (typeof result === 'function' && result.length === 0 ? result() : result);
  const path: unknown[] = [];
  function replace(this: unknown, _key: string, v: unknown): unknown {
    while (path.length && path.at(-1) !== this) path.pop();
    if (typeof v === 'bigint' || typeof v === 'function' || v instanceof Error || v instanceof RegExp) return String(v);
    if (v instanceof Node) return (v instanceof Element ? v.outerHTML : (v.textContent ?? v.nodeName)).slice(0, 500);
    if (typeof v !== 'object' || v === null) return v;
    if (path.includes(v)) return '[circular]';
    const listed = v instanceof Set || v instanceof NodeList || v instanceof HTMLCollection;
    const plain: unknown = v instanceof Map ? Object.fromEntries(v) : listed ? [...v] : v;
    path.push(plain);
    return plain;
  }
  const text = JSON.stringify(value, replace) ?? 'undefined';
  return text.length > LONGEST ? `${text.slice(0, LONGEST)}… (cut)` : text;
}

// The accessible name, which can be made of other fields' values.
import { computeAccessibleName } from 'dom-accessibility-api';
import { isMasked, isSecret } from './secrets';
import { elementsIn, squeeze } from './tree';

function referredBy(el: Element): Element[] {
  const root = el.getRootNode() as Document | ShadowRoot;
  return ['aria-labelledby', 'aria-owns']
    .flatMap((name) => el.getAttribute(name)?.split(/\s+/) ?? [])
    .flatMap((id) => root.getElementById(id) ?? []);
}

/** Whether a secret is among what the name may be made of. A field's label around it does not give its value. */
function drawsOnSecret(el: Element): boolean {
  const sources = new Set([el]);
  for (const source of sources) {
    const referred = referredBy(source);
    if (isSecret(el) && referred.some((other) => other.contains(el))) return true;
    if (source !== el && (isSecret(source) || isMasked(source))) return true;
    const labels = 'labels' in source && source.labels instanceof NodeList ? source.labels : [];
    // The name follows the document's tree, and slots.
    const inner = [...source.querySelectorAll(':scope > *'), ...elementsIn(source)];
    for (const next of [...referred, ...labels, ...inner]) if (next instanceof Element) sources.add(next);
  }
  return false;
}

/** The element's accessible name, or none where that could tell a secret. */
export const accessibleName = (el: Element): string => (drawsOnSecret(el) ? '' : squeeze(computeAccessibleName(el)));

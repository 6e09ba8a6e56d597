// Finds elements that react to a click though their markup gives them no role.
import { explicitRole, listening, roleOf } from './controls';
import { area, viewport } from './geometry';
import { elementsIn } from './tree';
import { isRun, type Visit } from './walk';

const LISTS = new Set(['ul', 'ol', 'menu', 'table', 'tbody']);

const holdsControl = (visit: Visit): boolean =>
  visit.children.some(
    (child) => !isRun(child) && (roleOf(child.place.el) || listening.has(child.place.el) || holdsControl(child)),
  );

/** Whether a listener on this element is there for its items, as on a list. */
function delegates(visit: Visit | undefined): boolean {
  if (!visit) return false;
  const { el } = visit.place;
  if (el.localName === 'tbody' && delegates(visit.parent)) return true;
  if (!listening.has(el) || el === document.body || el === document.documentElement || roleOf(el)) return false;
  if (LISTS.has(el.localName)) return true;
  const [first, ...rest] = elementsIn(el).filter((child) => !/^h[1-6]$/.test(child.localName));
  const similar = (other: Element) => other.localName === first?.localName && other.classList[0] === first.classList[0];
  return rest.length > 0 && rest.every(similar) && !holdsControl(visit);
}

const POINTING = /^(pointer|grab|move|zoom-in|zoom-out)$/;

/** How many parts of an element show a pointer of their own, as the days of a calendar do. */
const pointers = (visit: Visit): number =>
  visit.children.reduce(
    (sum, child) => sum + (isRun(child) ? 0 : POINTING.test(child.place.style.cursor) ? 1 : pointers(child)),
    0,
  );

/** `insideControl` says that an ancestor is a control already, so that only a listener of its own marks the element. */
export function isClickable(visit: Visit, insideControl: boolean): boolean {
  const { el, style, box } = visit.place;
  if (el === document.body || el === document.documentElement || el.localName === 'tbody') return false;
  if (el instanceof HTMLLabelElement && el.control) return false;
  if (el.getAttribute('draggable') === 'true') return true;
  const points = POINTING.test(style.cursor);
  if (listening.has(el) && !delegates(visit)) {
    return (
      points ||
      (!holdsControl(visit) && pointers(visit) < 2 && area(box) < area(viewport()) / 2 && explicitRole(el) !== 'dialog')
    );
  }
  if (insideControl || delegates(visit)) return false;
  const leads = points && visit.parent?.place.style.cursor !== style.cursor;
  return (leads || delegates(visit.parent) || (points && el.getAttribute('tabindex') === '0')) && !holdsControl(visit);
}

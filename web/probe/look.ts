// One look at this frame.

import { nextChunk, sectionOf } from './choose';
import type { Colour } from './colour';
import { Composer, type Item } from './compose';
import { complaint } from './controls';
import { ownerOf } from './frames';
import { boxOf, EVERYWHERE, height, type Rect, rect, shows, textBoxes } from './geometry';
import { pageLocked, rootPlace } from './place';
import { Scene } from './scene';
import { findMatches, treesOf } from './search';
import { secretValues } from './secrets';
import { Sight } from './sight';
import { closest, elementOf, idOf, isElement, isText, lineage, nodeOf, shadowOf } from './tree';
import { isRun, type Visit, Walk } from './walk';
import { customElementsMet, selectAll, watch } from './watch';

/** Mirrors page.lookRequest in Go, which documents the fields. */
export interface LookRequest {
  page?: boolean;
  root?: number;
  frame?: string;
  section?: boolean;
  query?: string;
  controls?: boolean;
  resume?: number;
  strict?: boolean;
  boxes?: boolean;
  full?: boolean;
  outer?: Outer;
}

/** How this frame shows in the page around it. The top frame has none. */
export type Outer = { view: Rect; overlays: Rect[]; clip: Rect; covers: Rect[]; backdrop: Colour | null } | undefined;

const WHITE: Colour = [255, 255, 255, 1];
const DARK: Colour = [18, 18, 18, 1];
const CONTROLS = 'a[href], button, input, select, textarea, summary, [role=button], [role=link], [contenteditable]';
/** Controls below the view are counted up to here. */
const COUNTED = 100;
const HOSTS = /^(div|span|p|section|article|aside|main|nav|header|footer|blockquote|body|h[1-6])$|-/;
/** Asking the browser about an element takes some 20 µs, so on a large page only the likely hosts are asked about. */
const EVERY_HOST = 1500;

/** The size that each element had when the browser last said that it hosts no closed shadow root. */
const cleared = new WeakMap<Element, number>();

function canvasColour(outer: Outer): Colour | null {
  const declared = getComputedStyle(document.documentElement).colorScheme;
  const scheme =
    declared === 'normal'
      ? (document.querySelector('meta[name=color-scheme]')?.getAttribute('content') ?? '')
      : declared;
  if (scheme.includes('dark') && (!scheme.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches))
    return DARK;
  return outer ? outer.backdrop : WHITE;
}

/** The stretches of the page that the nodes take up, merged where they touch. */
function bandsOf(nodes: Node[]): Rect[] {
  const boxes = nodes
    .flatMap((node) => (isElement(node) ? [boxOf(node)] : isText(node) ? textBoxes(node) : []))
    .filter(height);
  const bands: Rect[] = [];
  for (const box of boxes.sort((a, b) => a.top - b.top)) {
    const last = bands.at(-1);
    if (last && box.top <= last.bottom + 100)
      bands[bands.length - 1] = rect(0, last.top, 0, Math.max(last.bottom, box.bottom));
    else bands.push(box);
  }
  return bands;
}

/** Walks the viewport, or the given subtrees and whatever lies over or under them. */
export function survey(roots: Node[] | undefined, outer?: Outer): { walk: Walk; sight: Sight } {
  const root = rootPlace(outer?.view ?? EVERYWHERE, outer?.clip ?? EVERYWHERE);
  const scene = new Scene(canvasColour(outer));
  for (const cover of outer?.covers ?? []) scene.addCover(cover, root.fixed);
  const { view } = root.fixed.port;
  const bands = roots ? bandsOf(roots) : shows(view) ? [view] : [];
  return { walk: new Walk(scene, root, bands, new Set(roots)), sight: new Sight(scene, outer?.overlays ?? []) };
}

function controlsBelow(subtrees: Element[]): number {
  const shown = (el: Element) =>
    el.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && boxOf(el).right > 0;
  let count = 0;
  for (const top of subtrees) {
    if (top.matches(CONTROLS) && shown(top)) count++;
    for (const el of selectAll(top, CONTROLS)) if (shown(el) && ++count >= COUNTED) break;
    if (count >= COUNTED) break;
  }
  return count;
}

/** Whether an element has children and none is laid out, as when a shadow root has taken their place. */
const hollow = (visit: Visit | undefined): boolean =>
  !!visit?.children.length &&
  visit.children.every((child) => (isRun(child) ? !child.boxes.length : !height(child.place.box)));

/** Of these elements, those that may host a closed shadow root and have not been asked about at their present size. */
function possibleHosts(elements: Element[], walk: Walk): Element[] {
  let hosts = elements.filter((el) => el instanceof HTMLElement && HOSTS.test(el.localName) && !shadowOf(el));
  const likely = (el: Element) => el.localName.includes('-') || !el.hasChildNodes() || hollow(walk.visits.get(el));
  if (hosts.length > EVERY_HOST) hosts = hosts.filter(likely);
  return hosts.filter((el) => {
    const size = likely(el) ? (el as HTMLElement).offsetHeight * 1e5 + (el as HTMLElement).offsetWidth : 1;
    if (cleared.get(el) === size) return false;
    cleared.set(el, size);
    return true;
  });
}

/** The elements in which a query could have missed a closed shadow root. */
function searched(scope: Element): Element[] {
  const small = document.getElementsByTagName('*').length <= EVERY_HOST;
  const found = treesOf(scope).flatMap((tree) => [...selectAll(tree, small ? '*' : 'div:empty, section:empty')]);
  return small ? found : [...found, ...customElementsMet()];
}

/** Where the page stands in the viewport. Mirrors page.View in Go. */
export function viewState() {
  const scroller = document.scrollingElement ?? (document.documentElement as Element | null);
  // A phone shows a wide page zoomed out, and then only the visual viewport tells how much of it.
  const zoomed = visualViewport?.scale === 1 ? null : visualViewport;
  return {
    x: scrollX,
    y: scrollY,
    width: Math.round(zoomed?.width ?? innerWidth),
    height: Math.round(zoomed?.height ?? innerHeight),
    pageWidth: scroller?.scrollWidth ?? 0,
    pageHeight: scroller?.scrollHeight ?? 0,
    ratio: devicePixelRatio,
    zoom: zoomed?.scale ?? 1,
  };
}

function startOf({ frame, root }: LookRequest): Element | null | undefined {
  if (frame) return ownerOf(frame);
  return root ? elementOf(root) : document.documentElement;
}

/** Returns the evidence as JSON, then the elements that Cohelm should check for closed shadow roots. */
export function look(request: LookRequest): [string, ...Element[]] {
  watch(document);
  const facts = { url: location.href, title: document.title, secrets: secretValues(), view: viewState() };
  const start = startOf(request);
  const after = request.resume && !request.query ? nodeOf(request.resume) : undefined;
  if (!start || (request.resume && !request.query && !after))
    return [JSON.stringify({ ...facts, gone: !!(request.root || request.resume) })];

  const scope = request.section ? sectionOf(start) : [start];
  let roots: Node[] | undefined;
  let resume: number | undefined;
  if (request.query) {
    const options = { skip: request.resume ?? 0, controls: !!request.controls };
    ({ roots, next: resume } = findMatches(start, request.query, options));
  } else if (request.page) {
    const chunk = nextChunk(scope, after);
    const last = chunk.roots.at(-1);
    roots = chunk.roots;
    resume = chunk.more && last ? idOf(last) : undefined;
  }

  const { walk, sight } = survey(request.page ? roots : undefined, request.outer);
  const top = walk.run();
  const reported = roots ? new Set(roots) : request.root ? new Set(scope) : undefined;
  const passed = new Set(after && lineage(after));
  const above = new Set([...(reported ?? [])].flatMap((root) => [...lineage(root)]));
  const outside = new Set(lineage(start));
  const composer = new Composer(walk, sight, {
    ...{ inView: !request.page, strict: !!request.strict, boxes: !!request.boxes, full: !!request.full },
    ...{ roots: reported, matches: !!request.query },
    announce: (el) => !request.query && above.has(el) && !passed.has(el) && (el === start || !outside.has(el)),
  });
  const nodes: Item[] = top ? composer.compose(top) : [];
  const unrendered = walk.unrendered.filter(
    (el) => (el.localName === 'iframe' || el.textContent?.trim()) && (!reported || closest(el, (e) => reported.has(e))),
  );
  const result = {
    ...facts,
    nodes,
    resume,
    unseen: composer.unseen + unrendered.length,
    below: request.page ? 0 : controlsBelow(walk.below),
    locked: !!top && pageLocked(),
    complaint: complaint(),
  };
  return [JSON.stringify(result), ...possibleHosts(request.query ? searched(start) : [...walk.visits.keys()], walk)];
}

// Where the explorer is, and the places that the person keeps.
import { computed, signal } from '@preact/signals';
import { show } from '../dock/layout.ts';
import { call } from '../link/socket.ts';
import { setSetting, setting } from '../state/settings.ts';
import { report } from '../state/toasts.ts';
import type { Entry } from './disk.ts';
import { within } from './names.ts';

export type Place = Pick<Entry, 'name' | 'path' | 'kind'>;

/** The folder that the explorer shows, or '' for its start. */
export const folder = signal('');

export function browse(path: string): void {
  folder.value = path;
  show('files');
}

/** Shows a folder in the explorer, and a file in a pane of its own. */
export async function visit({ path, kind }: Pick<Entry, 'path' | 'kind'>): Promise<void> {
  if (kind === 'folder' || kind === 'remote') browse(path);
  else if (kind !== 'link') show(`file:${path}`);
  else {
    const { data, error } = await call<Entry>('files.stat', { path });
    if (data) visit(data);
    else report(error);
  }
}

export const favourites = computed(() => JSON.parse(setting('favourites') || '[]') as Place[]);

const keep = (list: Place[]) => setSetting('favourites', JSON.stringify(list));

export const isFavourite = (path: string) => favourites.value.some((place) => place.path === path);

export function toggleFavourite({ name, path, kind }: Place): void {
  const others = favourites.peek().filter((place) => place.path !== path);
  keep(isFavourite(path) ? others : [...others, { name, path, kind }]);
}

/** Has the favourites follow a file or folder that was renamed. */
export function moveFavourites(from: string, to: string, name: string): void {
  const moved = (place: Place) => ({
    ...place,
    name: place.path === from ? name : place.name,
    path: to + place.path.slice(from.length),
  });
  keep(favourites.peek().map((place) => (within(from, place.path) ? moved(place) : place)));
}

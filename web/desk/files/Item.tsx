import type { ComponentChildren } from 'preact';
import { current } from '../dock/layout.ts';
import { t } from '../text/text.ts';
import { Icon } from '../ui/Icon.tsx';
import { Menu } from '../ui/Menu.tsx';
import * as icons from '../vendor/icons.ts';
import { choicesFor } from './choices.tsx';
import { pictureType } from './names.ts';
import { type Place, visit } from './places.ts';

export function iconOf({ kind, path }: Pick<Place, 'kind' | 'path'>) {
  if (kind === 'file' && pictureType(path)) return icons.FileImage;
  return { folder: icons.Folder, remote: icons.Network, link: icons.FileSymlink, file: icons.File, other: icons.File }[
    kind
  ];
}

/** A line of the explorer. Its tools are the place's menu, unless others are given. */
export function Item({
  place,
  note,
  below,
  children,
}: {
  place: Place;
  note?: string | undefined;
  below?: string | undefined;
  children?: ComponentChildren;
}) {
  return (
    <li class="item">
      <button
        type="button"
        class="quiet grow"
        title={place.path}
        aria-current={current.value === `file:${place.path}`}
        onClick={() => visit(place)}
      >
        <Icon of={iconOf(place)} />
        <span class="grow">
          <bdi class="clip">{place.name}</bdi> {below && <bdi class="clip muted small">{below}</bdi>}
        </span>{' '}
        {note && <span class="muted small">{note}</span>}
      </button>
      <span class="tools">
        {children ?? (
          <Menu class="quiet square" label={t('files.more', { name: place.name })} choices={choicesFor(place)}>
            <Icon of={icons.Ellipsis} />
          </Menu>
        )}
      </span>
    </li>
  );
}

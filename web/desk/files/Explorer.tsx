import { useState } from 'preact/hooks';
import { t } from '../text/text.ts';
import { Icon, IconButton } from '../ui/Icon.tsx';
import { Menu } from '../ui/Menu.tsx';
import { Filter, submits } from '../ui/parts.tsx';
import { ArrowUp, Ellipsis, House, Plus } from '../vendor/icons.ts';
import { choicesFor, newChoices } from './choices.tsx';
import { changes } from './disk.ts';
import { Listing } from './Listing.tsx';
import { folderOf, isAbsolute, nameOf, slashed } from './names.ts';
import { browse, folder, visit } from './places.ts';
import { Start } from './Start.tsx';

function Heading({ path }: { path: string }) {
  const name = nameOf(path);
  const refresh = { label: t('files.refresh'), run: () => changes.value++ };
  return (
    <div class="toolbar">
      <IconButton of={House} label={t('files.start')} onClick={() => browse('')} />
      <IconButton of={ArrowUp} label={t('files.up')} onClick={() => browse(folderOf(path))} />
      <strong class="grow clip" title={path}>
        <bdi>{name}</bdi>
      </strong>
      <Menu class="quiet square" label={t('files.new')} choices={newChoices(path)}>
        <Icon of={Plus} />
      </Menu>
      <Menu
        class="quiet square"
        label={t('files.options')}
        choices={[...choicesFor({ path, name, kind: 'folder' }), refresh]}
      >
        <Icon of={Ellipsis} />
      </Menu>
    </div>
  );
}

export function Explorer() {
  const path = folder.value;
  const fresh = { path, typed: '', query: '' };
  const [state, setState] = useState(fresh);
  const { typed, query } = state.path === path ? state : fresh;
  function submit() {
    const words = typed.trim();
    const goes = words !== '' && (isAbsolute(words) || !path);
    if (goes) visit({ path: slashed(words), kind: 'link' }); // as with a link, the daemon says what is there
    setState(goes ? fresh : { path, typed, query: words });
  }
  return (
    <div class="column explorer">
      {path && <Heading path={path} />}
      <form class="toolbar" onSubmit={submits(submit)}>
        <Filter
          label={t(path ? 'files.find' : 'files.go')}
          value={typed}
          onType={(typed) => setState({ path, typed, query: typed && query })}
        />
      </form>
      {path ? <Listing key={`${path}\0${query}`} path={path} query={query} /> : <Start />}
    </div>
  );
}

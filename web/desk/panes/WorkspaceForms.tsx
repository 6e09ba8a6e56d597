import { useSignal } from '@preact/signals';
import { call } from '../link/socket.ts';
import type { Workspace } from '../link/types.ts';
import { personal } from '../state/tabs.ts';
import { t } from '../text/text.ts';
import type { Choice } from '../ui/Menu.tsx';
import { confirmLoss, FormModal, modal } from '../ui/Modal.tsx';
import { Row, Switch } from '../ui/parts.tsx';

/** Renames a workspace, or without one makes a new one. */
function Naming({ space }: { space?: Workspace }) {
  const name = useSignal(space?.name ?? '');
  const secret = useSignal(false);
  const run = () =>
    space
      ? call('workspace.rename', { workspace: space.id, name: name.value })
      : call('workspace.create', { name: name.value, kind: secret.value ? 'private' : 'persistent' });
  return (
    <FormModal title={t(space ? 'space.rename' : 'space.new')} verb={t(space ? 'save' : 'create')} run={run}>
      <input
        required
        aria-label={t('name')}
        placeholder={t('name')}
        value={name.value}
        onInput={(event) => {
          name.value = event.currentTarget.value;
        }}
      />
      {!space && (
        <Row label={t('space.private')} hint={t('space.private.hint')}>
          <Switch
            label={t('space.private')}
            on={secret.value}
            onFlip={(on) => {
              secret.value = on;
            }}
          />
        </Row>
      )}
    </FormModal>
  );
}

export function nameWorkspace(space?: Workspace): void {
  modal.value = <Naming space={space} />;
}

export function workspaceChoices(space: Workspace, count: number): Choice[] {
  const { id: workspace, name } = space;
  const close = () =>
    confirmLoss(t('space.close'), t('space.close.loss', { name, count }), t('space.close'), () =>
      call('workspace.close', { workspace }),
    );
  const remove = () =>
    confirmLoss(t('space.remove'), t('space.remove.loss', { name }), t('remove'), () =>
      call('workspace.remove', { workspace, confirm: true }),
    );
  return [
    { label: t('space.rename'), run: () => nameWorkspace(space) },
    ...(count > 0 ? [{ label: t('space.close'), run: close }] : []),
    ...(workspace === personal ? [] : [{ label: t('space.remove'), run: remove }]),
  ];
}

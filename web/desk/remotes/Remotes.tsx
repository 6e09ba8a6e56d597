import { useSignal } from '@preact/signals';
import { call } from '../link/socket.ts';
import { inWords } from '../state/toasts.ts';
import { t } from '../text/text.ts';
import { confirmLoss, modal } from '../ui/Modal.tsx';
import { Empty } from '../ui/parts.tsx';
import { Server } from '../vendor/icons.ts';
import { AddRemote, NewPassword, probe, Retrust } from './RemoteForms.tsx';
import { type Remote, remotes } from './state.ts';

function Line({ remote }: { remote: Remote }) {
  const { name, url, auth, fingerprint = '' } = remote;
  const said = useSignal('');
  async function check() {
    said.value = t('remotes.working');
    const { ok, error } = await call('remote.check', { name });
    const shown = ok ? undefined : (await probe(url)).data?.fingerprint;
    const changed = shown !== undefined && shown.toLowerCase() !== fingerprint.toLowerCase();
    if (changed) modal.value = <Retrust remote={remote} shown={shown} />;
    said.value = changed ? '' : ok ? t('remotes.answers') : inWords(error).text;
  }
  const changePassword = () => {
    modal.value = <NewPassword name={name} />;
  };
  const remove = () =>
    confirmLoss(t('remotes.remove.title'), t('remotes.remove.loss', { name }), t('remotes.remove', { name }), () =>
      call('remote.remove', { name }),
    );
  return (
    <li class="card line remote">
      <div class="grow">
        <strong>{name}</strong> <span class="muted small">{t(`remotes.${auth}`)}</span>
        <p class="muted small">{url}</p>
        <p class="small sentence" role="status">
          {said.value}
        </p>
      </div>
      <button type="button" aria-label={t('remotes.check.named', { name })} onClick={check}>
        {t('remotes.check')}
      </button>
      {auth === 'password' && (
        <button type="button" onClick={changePassword}>
          {t('remotes.password.change')}
        </button>
      )}
      <button type="button" aria-label={t('remotes.remove', { name })} onClick={remove}>
        {t('remove')}
      </button>
    </li>
  );
}

export function Remotes() {
  const add = () => {
    modal.value = <AddRemote />;
  };
  return (
    <section class="stack">
      <div class="line remote">
        <h3 class="grow">{t('remotes')}</h3>
        <button type="button" onClick={add}>
          {t('remotes.add')}
        </button>
      </div>
      {remotes.value?.length === 0 && (
        <Empty icon={Server} title={t('remotes.none')}>
          {t('remotes.none.hint')}
        </Empty>
      )}
      <ul class="stack">
        {remotes.value?.map((remote) => (
          <Line key={remote.name} remote={remote} />
        ))}
      </ul>
    </section>
  );
}

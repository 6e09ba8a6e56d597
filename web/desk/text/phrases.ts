import type { Approval } from '../link/types.ts';
import { hostOf } from '../state/tabs.ts';
import { named, t } from './text.ts';

/** Says who wants what. */
export function headline({ client: who, permission, origin }: Approval): string {
  switch (permission) {
    case 'pairing':
      return t('ask.pairing', { who });
    case 'confirm':
      return t('ask.confirm');
    case 'site':
      return t('ask.site', { who, site: hostOf(origin ?? '') });
    default:
      return t('ask.permission', { who, what: named('may', permission) });
  }
}

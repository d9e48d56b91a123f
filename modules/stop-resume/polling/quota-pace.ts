import type { Gateway } from '../../gateway/index.ts';
import { type CarrierCheck, CHECKS, keyOf } from './checks.ts';

/** A check, with the calls that its interval needs. */
export interface CheckNeed extends CarrierCheck {
  perSecond: number;
}

export function allowancesOf(
  gateway: Pick<Gateway, 'quotaAllowancesOf'>,
  { carrierId, check }: CarrierCheck,
): ReturnType<Gateway['quotaAllowancesOf']> {
  return gateway.quotaAllowancesOf(carrierId, CHECKS[check].operation);
}

/** The calls a second that quotas leave a check. All checks under one slow down by the same share. */
export function paceUnderQuotas(
  gateway: Pick<Gateway, 'quotaAllowancesOf'>,
  own: CheckNeed,
  all: CheckNeed[],
): number {
  const allowances = allowancesOf(gateway, own);
  if (allowances.length === 0 || own.perSecond === 0) return own.perSecond;
  const rivals = all
    .filter((other) => keyOf(other) !== keyOf(own))
    .map((other) => ({ ...other, keys: allowancesOf(gateway, other).map(({ key }) => key) }));
  const shares = allowances.map(({ key, perSecond }) => {
    const sharing = rivals.filter(({ keys }) => keys.includes(key));
    return perSecond / sharing.reduce((sum, rival) => sum + rival.perSecond, own.perSecond);
  });
  return own.perSecond * Math.min(1, ...shares);
}

import { expect, it } from 'vitest';
import { type CheckNeed, paceUnderQuotas } from './quota-pace.ts';

it('slows all checks under a quota by the same share, also across carriers', () => {
  const gateway = {
    quotaAllowancesOf: (carrierId: string, operation: string) => [
      ...(carrierId === 'east' ? [{ key: 'east', perSecond: 2 }] : []),
      ...(operation === 'QUERY_USAGE' ? [{ key: 'global', perSecond: 4 }] : []),
    ],
  };
  const needs: CheckNeed[] = [
    { carrierId: 'east', check: 'STATUS', perSecond: 3 },
    { carrierId: 'east', check: 'USAGE', perSecond: 1 },
    { carrierId: 'west', check: 'USAGE', perSecond: 15 },
    { carrierId: 'west', check: 'STATUS', perSecond: 9 },
  ];
  expect(needs.map((need) => paceUnderQuotas(gateway, need, needs))).toEqual([1.5, 0.25, 3.75, 9]);
});

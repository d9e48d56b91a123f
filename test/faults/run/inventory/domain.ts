import type { Untyped } from '../../../support/client.ts';
import type { Domain } from '../domain.ts';
import { checkHoldReplays, withoutPresentState } from './check-hold-replays.ts';
import { checkStock } from './check-stock.ts';
import type { Stored } from './history.ts';
import { holdWork } from './hold-work.ts';
import { stockWork } from './stock-work.ts';
import { EFFECTS, LISTS, NIGHT } from './stored.ts';

export const domain: Domain<Stored> = {
  name: 'inventory',
  settings: {
    'inventory.compensation.grace_seconds': 1,
    'inventory.compensation.interval_seconds': 1,
  },
  start: async (site) => ({ works: [await stockWork(site), holdWork] }),
  operationKinds: [
    'stockDeduct',
    'stockRelease',
    'stockApply',
    'holdPlace',
    'holdConfirm',
    'holdMove',
    'holdRelease',
  ],
  effects: EFFECTS,
  lists: LISTS,
  unfinished: { 'holds to free': 'inventory_hold_round where pending_from is not null' },
  feeds: [
    {
      topic: 'inventory.stock',
      field: 'stockChanged',
      selection: 'hotelId nights { date used held }',
      coalesces: true,
      read: ({ hotelId, nights }) => ({
        states: Object.fromEntries(
          nights.map(({ date, used, held }: Untyped) => [`${hotelId} ${date}`, `${used} ${held}`]),
        ),
      }),
      states: `select ${NIGHT} as id, used || ' ' || held as state from inventory_stock`,
    },
  ],
  lastingPart: withoutPresentState,
  checks: {
    'a repeated hold shows its round as it is then': checkHoldReplays,
    'stock adds up': checkStock,
  },
  invariants: ['stock adds up'],
  neededOutcomes: ['answer InsufficientStockError'],
};

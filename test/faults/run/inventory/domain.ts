import type { Untyped } from '../../../support/client.ts';
import { tapering, type Work } from '../actor.ts';
import type { Domain } from '../domain.ts';
import { Calendar } from './calendar.ts';
import { checkGroups, checkHoldEndings, checkHoldEvents } from './check-hold-endings.ts';
import { checkHoldReplays, withoutPresentState } from './check-hold-replays.ts';
import { checkLastVersions, checkReadings, checkSales } from './check-limits.ts';
import { checkStayRules } from './check-stay-rules.ts';
import { checkStock } from './check-stock.ts';
import { moveHotelIn } from './cutover-work.ts';
import { groupWork } from './group-work.ts';
import type { Outside, Reading, Stored } from './history.ts';
import { holdWork } from './hold-work.ts';
import { importWork } from './import-work.ts';
import { NEEDED_OUTCOMES, outcomesOf } from './outcomes.ts';
import { restrictionWork } from './restriction-work.ts';
import { stockWork } from './stock-work.ts';
import { EFFECTS, LISTS, NIGHT } from './stored.ts';

export const domain: Domain<Stored, Outside> = {
  name: 'inventory',
  settings: {
    'inventory.compensation.grace_seconds': 1,
    'inventory.compensation.interval_seconds': 1,
  },
  async start({ admin }) {
    const calendar = await Calendar.stock(admin);
    const readings: Reading[] = [];
    const taper = tapering(1, 25);
    // A hotel whose completion was lost would keep its client retrying.
    let mayLoseCommits = false;
    const cutoverWork: Work = async (actor) => {
      const step = async () => mayLoseCommits || readings.push(...(await moveHotelIn(actor)));
      return [[2, () => taper(step)]];
    };
    return {
      works: [
        stockWork,
        holdWork(),
        groupWork(),
        restrictionWork(calendar),
        importWork(calendar, readings),
        cutoverWork,
      ],
      async calmDown() {
        mayLoseCommits = true;
      },
      received: () => ({ versions: calendar.versions, readings }),
    };
  },
  operationKinds: [
    'stockDeduct',
    'stockRelease',
    'stockApply',
    'holdPlace',
    'holdConfirm',
    'holdMove',
    'holdExtend',
    'holdRelease',
    'holdPlaceAll',
    'holdConfirmAll',
    'holdReleaseAll',
    'stockRestrict',
    'stockImport',
    'deduct by route',
    'release by route',
    'cutoverBegin',
    'cutoverComplete',
    ...['stock', 'cutover-counts', 'cutover-operations', 'cutover-holds'].map(
      (name) => `import of ${name}`,
    ),
    ...['stock', 'ledger', 'holds', 'occupancy'].map((name) => `export of ${name}`),
    'comparison of bookings',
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
    'each sale follows from the totals and restrictions in force': checkSales,
    'each stay follows the rules in force': checkStayRules,
    'imports and restrictions were applied wholly and once, or not at all': checkLastVersions,
    'exports and comparisons show what was acknowledged': checkReadings,
    'a group of holds is taken all or none': checkGroups,
    'each hold is kept or freed as wanted, and never early': checkHoldEndings,
    'every change of a hold is published once': checkHoldEvents,
  },
  invariants: [
    'stock adds up',
    'a group of holds is taken all or none',
    'every change of a hold is published once',
  ],
  outcomes: outcomesOf,
  neededOutcomes: NEEDED_OUTCOMES,
};

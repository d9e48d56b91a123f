import {
  comparisonRoute,
  exportRoute,
  importRoute,
  type Route,
  scan,
  ValidationError,
  visibleTenants,
} from '../../../server/index.ts';
import { omitNullish } from '../../../server/public/database.ts';
import { overdueAfterSeconds } from '../compensation.ts';
import { countsImporter } from '../cutover/counts.ts';
import { holdsImporter } from '../cutover/holds.ts';
import { operationsImporter } from '../cutover/operations.ts';
import { LedgerEntry, StockNight } from '../entities.ts';
import { causeOf } from '../ledger.ts';
import { entryConditions } from '../lookups.ts';
import { reconciliation } from '../reconcile/kind.ts';
import { reconciler } from '../reconcile/reconciler.ts';
import type { Inventory } from '../service.ts';
import { calendarImporter } from './calendar-import.ts';
import { holdsTable } from './holds-export.ts';
import * as kinds from './kinds.ts';
import { MAX_FILE_NIGHTS } from './nights.ts';
import { occupancyRoute } from './occupancy-export.ts';
import { RULES } from './restriction-cells.ts';

function importRoutes({ changes, holdEvents }: Inventory): Route[] {
  return [
    importRoute(kinds.calendarImport, ({ importId, dryRun, ...terms }, { caller }) => {
      if (terms.mode === 'ADD' && !importId && !dryRun) {
        const cause = '(--import-id) is needed with ADD, or a repeat would add the rooms again';
        throw ValidationError.at('importId', cause);
      }
      return calendarImporter({ ...terms, maxNights: MAX_FILE_NIGHTS }, caller, changes);
    }),
    importRoute(kinds.countsImport, (options, { caller }) =>
      countsImporter(caller, options, changes),
    ),
    importRoute(kinds.operationsImport, (options, { caller }) =>
      operationsImporter(caller, options),
    ),
    importRoute(kinds.holdsImport, (options, { caller }) =>
      holdsImporter(holdEvents, caller, options),
    ),
  ];
}

async function* withCauses(pages: AsyncIterable<LedgerEntry[]>): AsyncGenerator<LedgerEntry[]> {
  for await (const page of pages) yield page.map((entry) => ({ ...entry, cause: causeOf(entry) }));
}

function exportRoutes({ settings }: Inventory): Route[] {
  return [
    exportRoute(kinds.calendarExport, ({ hotelId, roomTypeId, from, to }, { em, caller }) => {
      const date = from || to ? omitNullish({ $gte: from, $lte: to }) : undefined;
      const where = omitNullish({ hotelId: visibleTenants(caller, hotelId), roomTypeId, date });
      return {
        pages: scan(em, StockNight, where, ['hotelId', 'roomTypeId', 'date']),
        columns: {
          hotel_id: 'hotelId',
          room_type_id: 'roomTypeId',
          date: 'date',
          total: 'total',
          used: 'used',
          held: 'held',
          ...RULES,
          reason: 'reason',
        },
      };
    }),
    exportRoute(kinds.ledgerExport, async (filter, { em, caller }) => {
      const hotelId = visibleTenants(caller, filter.hotelId);
      const where = { $and: await entryConditions(em, { ...filter, hotelId }) };
      return {
        pages: withCauses(scan(em, LedgerEntry, where, ['createdAt', 'id'])),
        columns: {
          id: 'id',
          created_at: 'createdAt',
          op_id: 'opId',
          kind: 'kind',
          outcome: 'outcome',
          hotel_id: 'hotelId',
          room_type_id: 'roomTypeId',
          date: 'date',
          qty: 'qty',
          changed: 'changed',
          remain: 'remain',
          hold_id: 'holdId',
          loaded: 'loaded',
          cause: 'cause',
          caller: 'caller',
        },
      };
    }),
    exportRoute(kinds.holdsExport, ({ onlyOverdue, ...filter }, { em, caller }) => {
      const hotelId = visibleTenants(caller, filter.hotelId);
      const pendingSeconds = onlyOverdue ? overdueAfterSeconds(settings) : null;
      return holdsTable(em, { ...filter, hotelId, pendingSeconds });
    }),
  ];
}

export function fileRoutes(inventory: Inventory): Route[] {
  const reconcile = comparisonRoute(reconciliation, (options, { caller }) =>
    reconciler(options, caller),
  );
  return [...importRoutes(inventory), ...exportRoutes(inventory), occupancyRoute(), reconcile];
}

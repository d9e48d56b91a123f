import type { Migration } from '../../server/index.ts';
import { stockLedgerAndHolds } from './0001-stock-ledger-and-holds.ts';
import { cutoverAndMoves } from './0002-cutover-and-moves.ts';
import { opIdsByHotel } from './0003-op-ids-by-hotel.ts';
import { holdIds } from './0004-hold-ids.ts';
import { cutoversByState } from './0005-cutovers-by-state.ts';
import { restrictionsAndGroups } from './0006-restrictions-and-groups.ts';
import { oversoldNightsAndGroups } from './0007-oversold-nights-and-groups.ts';

export const migrations: Migration[] = [
  stockLedgerAndHolds,
  cutoverAndMoves,
  opIdsByHotel,
  holdIds,
  cutoversByState,
  restrictionsAndGroups,
  oversoldNightsAndGroups,
];

import type { Migration } from '../../server/index.ts';
import { stockLedgerAndHolds } from './0001-stock-ledger-and-holds.ts';
import { cutoverAndMoves } from './0002-cutover-and-moves.ts';

export const migrations: Migration[] = [stockLedgerAndHolds, cutoverAndMoves];

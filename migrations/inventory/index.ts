import type { Migration } from '../../server/index.ts';
import { stockLedgerAndHolds } from './0001-stock-ledger-and-holds.ts';

export const migrations: Migration[] = [stockLedgerAndHolds];

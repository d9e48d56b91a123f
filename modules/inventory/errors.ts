import { UserError } from '../../server/index.ts';
import type { RefusalCause } from './restrictions.ts';

/** What stood in the way of a sale. */
export interface Refusal {
  cause: RefusalCause;
  date: string;
  remain: number;
  /** For MIN_NIGHTS. */
  minNights?: number | null;
}

/** The hold whose stay did not fit. */
export interface RefusedHold {
  key: string;
  roomTypeId: string;
  /** Its place in a request that has several, from 0. */
  index?: number;
}

function inWords({ cause, date, remain, minNights }: Refusal): string {
  switch (cause) {
    case 'TOO_FEW_ROOMS':
      return `Too little stock, or no calendar row, on ${date}: ${remain} left.`;
    case 'CLOSED':
      return `Sales are closed on ${date}.`;
    case 'OUT_OF_ORDER':
      return `Rooms are out of order on ${date}: ${remain} left.`;
    case 'MIN_NIGHTS':
      return `A stay that arrives on ${date} must have at least ${minNights} nights.`;
    case 'CLOSED_TO_ARRIVAL':
      return `No stay may arrive on ${date}.`;
    case 'CLOSED_TO_DEPARTURE':
      return `No stay may depart on ${date}.`;
  }
}

/** Rooms were not sold. It says why, on which date, and how many remain. */
export class InsufficientStockError extends UserError {
  readonly code = 'INSUFFICIENT_STOCK';
  override readonly isSettled: boolean;
  override readonly cause: RefusalCause;
  readonly date: string;
  readonly remain: number;
  readonly duplicated: boolean;
  /** Unset for a deduct. */
  readonly hold?: RefusedHold;
  /** Of the key that was asked for or, among several, of the one that did not fit. Unset for a deduct. */
  readonly latestRound?: number;

  constructor(
    refusal: Refusal,
    duplicated: boolean,
    {
      hold,
      latestRound,
      isFrozen = true,
    }: { hold?: RefusedHold; latestRound?: number; isFrozen?: boolean } = {},
  ) {
    const line = hold?.index === undefined ? '' : `Hold ${hold.key} does not fit. `;
    super(line + inWords(refusal));
    this.cause = refusal.cause;
    this.date = refusal.date;
    this.remain = refusal.remain;
    this.duplicated = duplicated;
    this.hold = hold;
    this.latestRound = latestRound;
    this.isSettled = isFrozen;
  }
}

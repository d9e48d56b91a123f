// A timeline's words for ledger entries and for the rounds of a hold.
import type { TimelineEntry, TimelineThing } from '../../server/index.ts';
import type { HoldRound, LedgerEntry } from './entities.ts';
import { causeOf } from './ledger.ts';
import { REFUSAL_CAUSES } from './restrictions.ts';

export type Posting = Omit<LedgerEntry, 'id' | 'opScope' | 'reachId'> & { serial: string };

export function holdOf({ holdId, key, hotelId }: HoldRound): TimelineThing {
  return { kind: 'hold', id: holdId, name: key, tenantId: hotelId };
}

function postingSummary(posting: Posting): string {
  const { kind, outcome, qty, changed, remain, roomTypeId: room, date } = posting;
  if (outcome === 'OPENING')
    return `A cut-over loaded the old system's count of ${room} for ${date}.`;
  if (posting.loaded) return `The old system had booked this: ${qty} of ${room} for ${date}.`;
  if (outcome === 'SKIPPED')
    return `Stock keeping was off, so ${qty} of ${room} for ${date} changed no count.`;
  if (outcome === 'REFUSED') return `A request for ${qty} of ${room} for ${date} was refused.`;
  return kind === 'DEDUCT'
    ? `The ledger took ${changed} of ${room} for ${date}, which left ${remain}.`
    : `The ledger freed ${changed} of ${room} for ${date}, which left ${remain}.`;
}

export function postingEntry(posting: Posting, hold?: TimelineThing): TimelineEntry {
  const { serial, opId, hotelId: tenantId, roomTypeId, caller, createdAt } = posting;
  const operation = { kind: 'stock-operation', id: opId, tenantId };
  const cause = causeOf({ outcome: posting.outcome, cause: posting.cause ?? undefined });
  return {
    key: `entry ${serial.padStart(19, '0')}`,
    at: createdAt,
    kind: 'DECISION',
    summary: postingSummary(posting),
    detail: cause && REFUSAL_CAUSES[cause],
    actor: caller,
    tenantId,
    subject: hold ?? operation,
    links: [hold ? operation : { kind: 'room-type', id: roomTypeId, tenantId }],
  };
}

function beginning(round: HoldRound, previous: HoldRound | undefined): string {
  const { round: number, qty, roomTypeId: room, checkIn, checkOut } = round;
  if (!room) return `Round ${number} was released before it was placed.`;
  if (round.state === 'REFUSED')
    return `Round ${number} was refused: ${qty} of ${room} from ${checkIn} to ${checkOut}.`;
  return previous?.moved
    ? `The hold was moved to round ${number}: ${qty} of ${room} from ${checkIn} to ${checkOut}.`
    : `Round ${number} was placed: ${qty} of ${room} from ${checkIn} to ${checkOut}.`;
}

function refusalOf({
  state,
  refusedCause,
  refusedDate,
  refusedKey,
  key,
}: HoldRound): string | null {
  if (state !== 'REFUSED') return null;
  return [
    refusedKey && refusedKey !== key && `The hold ${refusedKey} of its group did not fit.`,
    REFUSAL_CAUSES[refusedCause ?? 'TOO_FEW_ROOMS'],
    refusedDate && `The date at fault is ${refusedDate}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** Expiry writes nothing. It shows in a round that was still held when its time came. */
function hasExpired(round: HoldRound, postings: Posting[], now: Date): boolean {
  const { expiresAt, pendingFrom, holdId } = round;
  if (!expiresAt || round.confirmed || round.moved) return false;
  if (pendingFrom) return +pendingFrom === +expiresAt && expiresAt <= now;
  const release = `release-${holdId}-${round.round}`;
  const freed = postings.find(({ opId }) => opId === release || opId.startsWith(`${release}-`));
  return freed !== undefined && freed.createdAt >= expiresAt;
}

/** All that these rounds and ledger entries of one hold tell. */
export function roundEntries(rounds: HoldRound[], postings: Posting[], now: Date): TimelineEntry[] {
  const subject = holdOf(rounds[0] as HoldRound);
  const told = rounds.flatMap((round) => {
    const { round: number, createdAt, extendedAt, confirmedAt, expiresAt, pendingFrom } = round;
    const previous = rounds.find((other) => other.round === number - 1);
    const entries: TimelineEntry[] = [];
    const add = (step: number, at: Date, summary: string, more?: Partial<TimelineEntry>): void => {
      const key = `round ${round.holdId} ${String(number).padStart(10, '0')} ${step}`;
      entries.push({
        key,
        at,
        kind: 'REQUEST',
        summary,
        tenantId: round.hotelId,
        subject,
        ...more,
      });
    };
    add(0, createdAt, beginning(round, previous), {
      actor: round.caller,
      detail: refusalOf(round),
    });
    if (extendedAt) add(1, extendedAt, `The expiry of round ${number} was put off.`);
    if (confirmedAt) add(2, confirmedAt, `Round ${number} was confirmed.`);
    if (expiresAt && hasExpired(round, postings, now))
      add(3, expiresAt, `The time of round ${number} ran out.`, { kind: 'DECISION' });
    else if (pendingFrom && round.state === 'RELEASE_PENDING')
      add(4, pendingFrom, `Round ${number} was released, and its rooms wait to be freed.`);
    return entries;
  });
  return [...told, ...postings.map((posting) => postingEntry(posting, subject))];
}

// The rules are those of docs/restrictions.md, and share no code with Ballast's.
import { isDeepStrictEqual } from 'node:util';
import type { Entry, History, Limits, Round, Span, Version } from './history.ts';
import { ANY_TIME, spansOf, versionsDuring } from './spans.ts';

const HOLD_DEDUCT = /^deduct-(.+)-(\d+)(?:-d\d+)?$/;

/** An entry, with what its night had before it. */
interface Decision extends Entry {
  span: Span;
  used: number;
  held: number;
  /** Rooms that a move has just given back, and may take again. */
  kept: number;
}

function remainOf({ total, overbooking, outOfOrder, closed }: Limits, used: number) {
  return closed ? 0 : Math.max(total + overbooking - outOfOrder - used, 0);
}

function causeOf(limits: Limits, used: number, qty: number) {
  if (qty <= remainOf(limits, used)) return null;
  if (limits.closed) return 'CLOSED';
  return used + qty <= limits.total + limits.overbooking ? 'OUT_OF_ORDER' : 'TOO_FEW_ROOMS';
}

function explains(limits: Limits, decision: Decision) {
  const { kind, isOfHold, qty, rooms, remain, cause, used, held, kept } = decision;
  if (remain !== remainOf(limits, used + rooms)) return false;
  if (kind === 'RELEASE') return -rooms === (isOfHold ? qty : Math.min(qty, used - held));
  return cause === causeOf(limits, used + kept, qty - kept) && rooms === (cause ? 0 : qty);
}

function keptBy({ movedFrom: old }: Round, night: string) {
  const date = night.split(' ')[1]!;
  return old && old.checkIn <= date && date < old.checkOut ? old.qty : 0;
}

/** The ledger played again, night by night. */
export function* decisionsOf(history: History): Generator<Decision> {
  const spans = spansOf(history);
  const rounds = new Map(history.stored.rounds.map((round) => [round.name, round]));
  const counts = new Map<string, { used: number; held: number }>();
  for (const entry of history.stored.entries) {
    const { night, key, isOfHold, rooms, heldRooms } = entry;
    const { used, held } = counts.get(night) ?? { used: 0, held: 0 };
    counts.set(night, { used: used + rooms, held: held + heldRooms });
    const round = isOfHold ? rounds.get(key.replace(HOLD_DEDUCT, '$1/$2')) : undefined;
    const ofHold = round ? spans.ofRound(round) : ANY_TIME;
    const span = isOfHold ? ofHold : spans.ofEntry(key);
    yield { ...entry, span, used, held, kept: round ? keptBy(round, night) : 0 };
  }
}

/**
 * Each entry must follow from a version of its night's limits that was in force while its caller
 * waited, and no older than that of the entry before. Taking the oldest that fits rules out nothing.
 */
export function* checkSales(history: History) {
  const reached = new Map<string, number>();
  for (const decision of decisionsOf(history)) {
    const { night, span } = decision;
    const versions = history.outside.versions[night];
    if (!versions) continue;
    const { first, last } = versionsDuring(versions, span);
    const oldest = Math.max(first, reached.get(night) ?? 0);
    let index = oldest;
    while (index <= last && !explains(versions[index]!, decision)) index++;
    if (index <= last) reached.set(night, index);
    else {
      const told = JSON.stringify({ ...decision, span: undefined });
      yield `${told} does not follow from ${JSON.stringify(versions[oldest])}, or a later version in time.`;
    }
  }
}

export function* checkLastVersions({ outside, stored }: History) {
  const nights = new Map(stored.nights.map((night) => [night.night, night]));
  for (const [name, versions] of Object.entries(outside.versions)) {
    const { startedAt: _startedAt, answeredAt: _answeredAt, ...told } = versions.at(-1) as Version;
    const night = nights.get(name);
    if (isDeepStrictEqual({ ...night, ...told }, night)) continue;
    yield `${name} was acknowledged as ${JSON.stringify(told)}, and is ${JSON.stringify(night)}.`;
  }
}

export function* checkReadings({ outside }: History) {
  for (const { what, shown, expected } of outside.readings) {
    const at = [...shown, undefined].findIndex((line, index) => line !== expected[index]);
    if (at >= 0) yield `${what} showed "${shown[at]}" in row ${at + 1}, and not "${expected[at]}".`;
  }
}

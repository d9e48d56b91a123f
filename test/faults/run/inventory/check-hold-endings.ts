import { decodeRow } from '../../../../server/services/events/encoding.ts';
import { runTimeOf } from '../time.ts';
import type { History, Round } from './history.ts';
import { roundName, type Told, toldOfRounds } from './sightings.ts';

// `MOVED` begins a round, and `LEFT` stands for the same event in the round that it ends.
// A release that finds no place is all of its round's life.
const LIFE =
  /^(REFUSED|RELEASED|(PLACED|MOVED|IMPORTED)( EXTENDED)*( CONFIRMED)?( LEFT| (RELEASED|EXPIRED)( FREED)?)?)$/;

interface PublishedHold {
  key: string;
  round: number;
  state: string;
  expiresAt?: Date | null;
}

interface Published {
  kind: string;
  hold: PublishedHold;
  movedFrom?: PublishedHold;
}

type HoldEvent = Published & { at: number };

/** By the name of the round. */
export function holdEventsOf({ stored }: History) {
  const events = stored.holdEventRows.flatMap(({ at, data }) =>
    (decodeRow(data) as Published[]).flatMap(({ kind, hold, movedFrom }): HoldEvent[] => [
      ...(movedFrom ? [{ kind: 'LEFT', hold: movedFrom, at }] : []),
      { kind, hold, at },
    ]),
  );
  return Map.groupBy(events, ({ hold }) => roundName(hold));
}

export function* checkHoldEvents(history: History) {
  const events = holdEventsOf(history);
  for (const { name, state, isConfirmed, movedFrom } of history.stored.rounds) {
    const own = events.get(name) ?? [];
    events.delete(name);
    const life = own.map(({ kind }) => kind).join(' ');
    // A move hands a confirm on.
    const agreesOnConfirm = life.includes('CONFIRMED') ? isConfirmed : !isConfirmed || movedFrom;
    if (LIFE.test(life) && own.at(-1)?.hold.state === state && agreesOnConfirm) continue;
    yield `hold ${name} is ${state}${isConfirmed ? ' and confirmed' : ''}, and its events are: ${life}.`;
  }
  for (const name of events.keys()) yield `hold ${name} has events, and is not there.`;
}

function* checkEnding(round: Round, { sightings, asked }: Told, expiry: HoldEvent | undefined) {
  const { name, state, wasMoved } = round;
  const isForGood = sightings.some(({ expiresAt }) => expiresAt === null);
  const isReleased = (asked.get('holdRelease') ?? Infinity) < Infinity;
  const wanted = isForGood && !isReleased && !wasMoved ? 'HELD' : 'DONE';
  if (state !== wanted) yield `hold ${name} should have ended ${wanted}, and is ${state}.`;
  if (!expiry) return;

  const expiredAt = expiry.hold.expiresAt?.getTime() ?? Infinity;
  if (isForGood) yield `hold ${name} expired, though it had no time limit.`;
  else if (sightings.some(({ expiresAt }) => Date.parse(expiresAt!) > expiredAt)) {
    yield `hold ${name} expired by an earlier time than it was given.`;
  }
}

function* checkNotEarly(history: History, name: string, { at, hold }: HoldEvent) {
  const earlyMs = (hold.expiresAt?.getTime() ?? at) - at;
  if (earlyMs <= 0) return;
  // The clock may be set back between the decision and the event, which then has a time that came twice.
  const { earliest, latest } = runTimeOf(history, at);
  if (earliest === latest) yield `hold ${name} expired ${earlyMs} ms early.`;
}

export function* checkHoldEndings(history: History) {
  const told = toldOfRounds(history.operations);
  const events = holdEventsOf(history);
  for (const round of history.stored.rounds) {
    const ofRound = told.get(round.name);
    if (!ofRound?.sightings.length) continue;
    const expiry = events.get(round.name)?.find(({ kind }) => kind === 'EXPIRED');
    yield* checkEnding(round, ofRound, expiry);
    if (expiry) yield* checkNotEarly(history, round.name, expiry);
  }
}

export function* checkGroups({ stored }: History) {
  const placed = stored.rounds.filter(({ groupId, movedFrom }) => groupId && !movedFrom);
  for (const [id, group] of Map.groupBy(placed, ({ groupId }) => groupId)) {
    const refused = group.filter(({ refusal }) => refusal).length;
    const { groupSize } = group[0]!;
    if (group.length === groupSize && (refused === 0 || refused === groupSize)) continue;
    yield `group ${id} of ${groupSize} has ${group.length} holds, and ${refused} were refused.`;
  }
}

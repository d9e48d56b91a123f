import { change, type Damage as DamageOf, describeChecks } from '../check/damage.ts';
import type { Facts } from '../history.ts';
import { domain } from './domain.ts';
import {
  DEPARTURE,
  EXPIRY,
  eventRow,
  KEPT_NIGHT,
  LATER_EXPIRY,
  SOLD_NIGHT,
  soundHistory,
} from './example.ts';
import type { History, Limits } from './history.ts';

type Damage = DamageOf<History>;

const operation = ({ operations }: History, name: string) =>
  operations.find(({ kind, key }) => `${kind} ${key}` === name)!;
const night = ({ stored }: History, name: string) =>
  stored.nights.find((one) => one.night === name);
const round = ({ stored }: History, name: string) => stored.rounds.find((one) => one.name === name);

/** Changes the hold that the replay of this operation showed. */
const replayedHold =
  (name: string, changes: Facts): Damage =>
  (history) =>
    change(operation(history, name).answers[1]?.results[0]?.hold as Facts, changes);

const madeAt =
  (name: string, answeredAt: number, startedAt = answeredAt - 5): Damage =>
  (history) =>
    change(operation(history, name), { startedAt, answeredAt });

const firstLimits =
  (name: string, limits: Partial<Limits>): Damage =>
  ({ outside }) =>
    change(outside.versions[name]![0], limits);

/** Replaces the last event, which is the expiry of `late`. */
const lastEvent =
  (...rows: ReturnType<typeof eventRow>[]): Damage =>
  ({ stored }) =>
    stored.holdEventRows.splice(-1, 1, ...rows);

const expiry = () => eventRow('EXPIRED', 'late/0', 'DONE', LATER_EXPIRY);

describeChecks(
  domain,
  soundHistory,
  {
    'every replay equals its first answer': {
      'a replayed hold with another stay': replayedHold('holdPlace k/0', { qty: 2 }),
    },
    'a repeated hold shows its round as it is then': {
      'one that is HELD after its move': replayedHold('holdPlace k/0', { state: 'HELD' }),
      'one that is HELD after its release': replayedHold('holdMove k/0', { state: 'HELD' }),
      'one that is pending after it was DONE'(history) {
        replayedHold('holdMove k/0', { state: 'DONE' })(history);
        replayedHold('holdRelease k/1', { state: 'RELEASE_PENDING' })(history);
      },
      'one that expires after its confirm': replayedHold('holdPlace k/0', { expiresAt: EXPIRY }),
      'one that has gained an expiry': replayedHold('holdPlace kept/0', { expiresAt: EXPIRY }),
      'one that ended for no cause': replayedHold('holdPlace kept/0', { state: 'DONE' }),
      'one that has lost its extension': replayedHold('holdPlace late/0', { expiresAt: EXPIRY }),
      'one of a group that is HELD after their release'(history) {
        const release = operation(history, 'holdRelease k/1');
        release.kind = 'holdReleaseAll';
        for (const answer of release.answers) {
          const holds = [{ ...(answer.results[0]!.hold as Facts), state: 'HELD' }];
          answer.results = [{ __typename: 'HoldsChanged', holds }];
        }
      },
    },
    'stock adds up': {
      'a lost update': (history) => change(night(history, SOLD_NIGHT), { used: 2 }),
      'rooms that no live hold has': ({ stored }) => stored.heldNights.pop(),
      'held rooms without an entry': ({ stored }) => change(stored.entries[4], { heldRooms: 0 }),
      'entries of a night that has gone'({ stored, outside }) {
        delete outside.versions[stored.nights.pop()!.night];
      },
    },
    'each sale follows from the totals and restrictions in force': {
      'a sale after the closing was answered': madeAt('stockDeduct early', 2400),
      'a refusal before the closing was asked for': madeAt('stockDeduct refused', 1500),
      'a sale beyond the overbooking'(history) {
        change(history.outside.versions[SOLD_NIGHT]![2], { overbooking: 0 });
        change(night(history, SOLD_NIGHT), { overbooking: 0 });
      },
      'a sale of rooms that are out of order': firstLimits(SOLD_NIGHT, { outOfOrder: 2 }),
      'a sale by a total that an import had replaced': firstLimits(SOLD_NIGHT, { total: 4 }),
      'a refusal for another cause': ({ stored }) =>
        change(stored.entries[1], { cause: 'TOO_FEW_ROOMS' }),
      'a release of fewer rooms than it could free': ({ stored }) =>
        change(stored.entries[3], { qty: 2 }),
      'an entry by older limits than the one before it'(history) {
        madeAt('stockDeduct back', 4000, 1)(history);
        change(history.stored.entries[3], { remain: 0 });
      },
      'a move that takes a closed night which it did not have'(history) {
        const { movedFrom } = round(history, 'k/1')!;
        const checkOut = movedFrom!.checkIn;
        change(round(history, 'k/1'), { movedFrom: { ...movedFrom!, checkOut } });
      },
    },
    'each stay follows the rules in force': {
      'an arrival on a date that is closed to it': firstLimits(KEPT_NIGHT, {
        closedToArrival: true,
      }),
      'a departure on a date that is closed to it': firstLimits(DEPARTURE, {
        closedToDeparture: true,
      }),
      'a stay that is too short': firstLimits(KEPT_NIGHT, { minNights: 2 }),
      'a refusal before its rule was asked for': madeAt('holdPlaceAll g1/0', 6900),
      'a refusal for a night that was never closed': (history) =>
        change(round(history, 'g1/0')!.refusal!, { cause: 'CLOSED' }),
    },
    'imports and restrictions were applied wholly and once, or not at all': {
      'rooms that were added twice': (history) => change(night(history, DEPARTURE), { total: 4 }),
      'a night that an import left out': ({ stored }) => stored.nights.splice(2, 1),
      'a lost restriction': (history) =>
        change(night(history, DEPARTURE), { closedToDeparture: false }),
    },
    'exports and comparisons show what was acknowledged': {
      'an export that is cut short': ({ outside }) => outside.readings[0]!.shown.pop(),
      'a row that is there twice': ({ outside }) => outside.readings[0]!.shown.push('2'),
      'a total of a refused file': ({ outside }) => outside.readings[0]!.shown.fill('3', 1),
    },
    'a group of holds is taken all or none': {
      'a group that lacks a hold': (history) => change(round(history, 'g2/0'), { groupId: null }),
      'a group that was refused in part': (history) =>
        change(round(history, 'g2/0'), { refusal: null }),
    },
    'each hold is kept or freed as wanted, and never early': {
      'one that never expires'(history) {
        lastEvent()(history);
        change(round(history, 'late/0'), { state: 'HELD' });
      },
      'one with no time limit that expires'(history) {
        history.stored.holdEventRows.push(eventRow('EXPIRED', 'kept/0', 'DONE'));
        change(round(history, 'kept/0'), { state: 'DONE' });
      },
      'a release that is never finished'(history) {
        history.stored.holdEventRows.splice(4, 1);
        change(round(history, 'k/1'), { state: 'RELEASE_PENDING' });
      },
      'an expiry that overlooks an extension': lastEvent(
        eventRow('EXPIRED', 'late/0', 'DONE', EXPIRY),
      ),
      'an expiry before its time': lastEvent({ ...expiry(), at: Date.parse(EXPIRY) }),
    },
    'every change of a hold is published once': {
      'an expiry that is published twice': lastEvent(expiry(), expiry()),
      'an expiry that is not published': lastEvent(),
      'a confirm that is not published': ({ stored }) => stored.holdEventRows.splice(1, 1),
      'an event of a hold that is not there': ({ stored }) =>
        stored.holdEventRows.push(eventRow('PLACED', 'undone/0', 'HELD')),
    },
  },
  {
    'a sale that began before the closing was answered': madeAt('stockDeduct early', 2400, 1990),
    'an expiry that is published just after the clock was set back'(history) {
      const at = Date.parse(EXPIRY);
      lastEvent({ ...expiry(), at })(history);
      history.clockJumps.push({ at: at + 5950, byMs: -6000 });
    },
    'a refusal while the closing is under way': madeAt('stockDeduct refused', 1990),
  },
);

import type { Logger, Transaction } from '../../../server/index.ts';
import { type Change, type Changes, publishChanges } from '../changes.ts';
import type { Channel } from '../entities.ts';
import type { Context, Settings } from '../settings.ts';
import { giveUp, RESTORABLE, stepAfter, throttledForMs, type Verdict } from '../states.ts';
import { copyAttempts, followSummaries } from '../summaries/members-sql.ts';
import { anyDue, anyWaiting, type Choice } from './choosing-sql.ts';
import type { HealthRecorder, TargetObservation } from './health-recorder.ts';
import * as sql from './leases-sql.ts';
import { holdBack } from './pacing-sql.ts';

const ROWS_AT_A_TIME = 1000;
const NO_RESULT = 'The sender stopped before it had recorded a result.';

/** What one send came to, in words that hold no secret. */
export interface Outcome extends Verdict {
  problem: string | null;
  httpStatus?: number;
  /** Ballast held the request back, which says nothing of the receiver. */
  isWithheld?: boolean;
  /** The recipients who were refused, while others took it. */
  missed?: string[];
}

export interface SendResult {
  sent: sql.Leased;
  outcome: Outcome;
  /** As it was when the send began. */
  channel: Channel;
  intervalMs: number | undefined;
  /** By `performance.now()`. */
  endedAt: number;
  /** Whether the lease still runs, by its holder's steady timer. */
  isInTime: () => boolean;
}

function isSummary(row: sql.Changed): boolean {
  return row.isSummary;
}

function backToReady(from: sql.Leased): sql.Move {
  const { failureCount, inDoubt } = from;
  return { from, state: 'READY', failureCount, inDoubt, delayMs: 0, problem: null };
}

function attemptOf({ id, attemptCount: number }: sql.Leased, result: Outcome): sql.AttemptResult {
  const { outcome, problem, httpStatus, vendorCode } = result;
  return { id, number, outcome, problem, httpStatus, vendorCode };
}

/** Every change of state that delivery makes, each with its event. */
export class Leases {
  readonly #changes: Changes;
  readonly #settings: Settings;
  readonly #log: Logger;
  readonly #health: HealthRecorder;

  constructor({ settings, log }: Context, changes: Changes, health: HealthRecorder) {
    this.#health = health;
    this.#changes = changes;
    this.#settings = settings;
    this.#log = log;
  }

  async claim(
    transaction: Transaction,
    channel: string,
    choice: Choice,
    limit: number,
  ): Promise<sql.Claimed[]> {
    const { leaseSeconds } = this.#settings;
    const claimed = await sql.claim(transaction, channel, choice, { limit, leaseSeconds });
    await this.#publish(transaction, claimed);
    return claimed;
  }

  async start(
    transaction: Transaction,
    claimed: sql.Leased[],
    terms: sql.Start,
  ): Promise<sql.Leased[]> {
    const started = await sql.start(transaction, claimed, terms);
    await this.#publish(transaction, started);
    await copyAttempts(transaction, started.filter(isSummary));
    return started;
  }

  /** The row is never stored as CLAIMED, but subscribers see that state too. */
  async claimAndStart(
    transaction: Transaction,
    portion: sql.Portion,
    terms: sql.Start,
  ): Promise<sql.Claimed[]> {
    const started = await sql.claimAndStart(transaction, portion, terms);
    const changes = started.flatMap(
      ({ id, tenantId, channel, previousState, attemptCount }) =>
        [
          {
            id,
            tenantId,
            channel,
            state: 'CLAIMED',
            previousState,
            attemptCount: attemptCount - 1,
          },
          { id, tenantId, channel, state: 'SENDING', previousState: 'CLAIMED', attemptCount },
        ] satisfies Change[],
    );
    await publishChanges(this.#changes, transaction, changes);
    return started;
  }

  async hold(transaction: Transaction, holdings: sql.Holding[]): Promise<void> {
    if (holdings.length > 0)
      await this.#publish(transaction, await sql.hold(transaction, holdings));
  }

  /** For a claimed summary whose members were all discarded. */
  async drop(transaction: Transaction, from: sql.Leased): Promise<void> {
    await this.#end(transaction, [{ ...backToReady(from), state: 'DISCARDED', delayMs: null }]);
  }

  async putBack(transaction: Transaction, claimed: sql.Leased[]): Promise<void> {
    await this.#end(transaction, claimed.map(backToReady));
  }

  /** For claimed ones that must not be started. */
  async withhold(transaction: Transaction, claimed: sql.Leased[], problem: string): Promise<void> {
    const moves = claimed.map((from) => ({
      ...giveUp(from, 'PAUSED_CONFIGURATION'),
      from,
      problem,
    }));
    await this.#end(transaction, moves);
  }

  /** Pauses some of what waits on a channel that cannot send. Says whether there may be more. */
  async pause(
    transaction: Transaction,
    which: { channel: string; evenIfNotDue?: boolean },
    problem: string,
  ): Promise<boolean> {
    const choice = which.evenIfNotDue ? anyWaiting : anyDue;
    const claimed = await this.claim(transaction, which.channel, choice, ROWS_AT_A_TIME);
    await this.withhold(transaction, claimed, problem);
    return claimed.length === ROWS_AT_A_TIME;
  }

  /** Like `pause`, for a channel that is locked, and on, yet cannot send. That is a break. */
  async pauseForFault(
    transaction: Transaction,
    channel: Channel,
    problem: string,
  ): Promise<boolean> {
    const { name, sealedTarget, isBroken: wasBroken } = channel;
    const hasMore = await this.pause(transaction, { channel: name }, problem);
    const seen = { outcome: 'REFUSED', problem, sealedTarget, wasBroken } as const;
    await this.#health.record(transaction, name, [seen]);
    return hasMore;
  }

  /** A result that comes after its lease changes no state, and is kept with its attempt. */
  async finish(transaction: Transaction, results: SendResult[]): Promise<void> {
    const timely = results.filter(({ isInTime }) => isInTime());
    const moves = timely.map(({ sent, outcome, channel }) => {
      const step = stepAfter(outcome, sent, channel.dropsDuplicates, this.#settings);
      return Object.assign(step, { from: sent, problem: outcome.problem });
    });
    const attempts = results.map(({ sent, outcome }) => attemptOf(sent, outcome));
    await this.#announceEnds(transaction, await sql.endSends(transaction, moves, attempts, true));
    await copyAttempts(transaction, results.map(({ sent }) => sent).filter(isSummary));
  }

  /** Follows `finish`, with what the results mean for their channels' pace and health. */
  async tellChannels(transaction: Transaction, results: SendResult[]): Promise<void> {
    const byChannel = Map.groupBy(results, ({ sent }) => sent.channel);
    for (const [channel, own] of [...byChannel].sort(([a], [b]) => (a < b ? -1 : 1))) {
      for (const [version, some] of Map.groupBy(own, (one) => one.channel.receiverVersion)) {
        const ms = Math.max(...some.map((result) => this.#quietMsAfter(result)));
        if (ms > 0) await holdBack(transaction, channel, version, ms);
      }
      const heard = own.filter(({ outcome }) => !outcome.isWithheld);
      const observations = heard.map((result) => this.#observationOf(result));
      await this.#health.record(transaction, channel, observations);
    }
  }

  async expire(transaction: Transaction): Promise<void> {
    const expired = await sql.lockExpired(transaction, ROWS_AT_A_TIME);
    // A sender that died after its start may have reached the receiver.
    const lost = { outcome: 'UNKNOWN', problem: NO_RESULT } as const;
    const moves = expired.map((from) => {
      if (from.state === 'CLAIMED') return backToReady(from);
      const step = stepAfter(lost, from, from.dropsDuplicates, this.#settings);
      return { ...step, from, problem: NO_RESULT };
    });
    const sent = expired.filter(({ state }) => state === 'SENDING');
    const attempts = sent.map((one) => attemptOf(one, lost));
    await this.#announceEnds(transaction, await sql.endSends(transaction, moves, attempts, false));
    await copyAttempts(transaction, sent.filter(isSummary));
  }

  #observationOf(result: SendResult): TargetObservation {
    const { sent, outcome } = result;
    const { dropsDuplicates, sealedTarget, isBroken: wasBroken } = result.channel;
    const { state, delayMs } = stepAfter(outcome, sent, dropsDuplicates, this.#settings);
    const isGivenUp =
      state === 'FAILED_RETRYABLE' || (dropsDuplicates && delayMs === null && state === 'UNKNOWN');
    const waitMs = throttledForMs(outcome, this.#settings);
    const givenUpAfterMs = isGivenUp ? sent.ageMs : undefined;
    return { ...outcome, sealedTarget, wasBroken, waitMs, givenUpAfterMs };
  }

  /** The interval counts from the answer too, so that a slow request cannot bunch with the next. */
  #quietMsAfter({ outcome, intervalMs = 0, endedAt }: SendResult): number {
    const longest = this.#settings.maxThrottledAgeSeconds * 1000;
    const restMs = intervalMs - (performance.now() - endedAt);
    return Math.max(restMs, Math.min(throttledForMs(outcome, this.#settings), longest));
  }

  async #end(transaction: Transaction, moves: sql.Move[]): Promise<void> {
    if (moves.length > 0)
      await this.#announceEnds(transaction, await sql.endLeases(transaction, moves));
  }

  async #announceEnds(transaction: Transaction, ended: sql.Changed[]): Promise<void> {
    const changes = await this.#publish(transaction, ended);
    const stuck = changes.filter(({ state }) => state === 'UNKNOWN' || RESTORABLE.includes(state));
    transaction.afterCommit(() => {
      for (const [state, { length: count }] of Map.groupBy(stuck, ({ state }) => state)) {
        this.#log.warn({ state, count }, 'notifications need a person');
      }
    });
  }

  /** A summary's change is that of its members. */
  async #publish(transaction: Transaction, rows: sql.Changed[]): Promise<Change[]> {
    const summaryIds = rows.filter(isSummary).map(({ id }) => id);
    const members = summaryIds.length > 0 ? await followSummaries(transaction, summaryIds) : [];
    const changes = [...rows.filter((row) => !row.isSummary), ...members];
    await publishChanges(this.#changes, transaction, changes);
    return changes;
  }
}

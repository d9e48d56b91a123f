import { isDeepStrictEqual } from 'node:util';
import type { Transaction } from '../../../server/index.ts';
import { FOR_UPDATE, isTransientError, retryWrite } from '../../../server/public/database.ts';
import type { Destination, Destinations } from '../destinations.ts';
import { Channel } from '../entities.ts';
import { RelayOff, UnusableChannel } from '../relay-file.ts';
import type { Context } from '../settings.ts';
import { type Chooser, type Chosen, URGENT_PLACES } from './chooser.ts';
import { only } from './choosing-sql.ts';
import type { Leases } from './leases.ts';
import type { Claimed, Start } from './leases-sql.ts';
import { readSituation, type Situation, type Turn, takeTurn, useTurn } from './pacing-sql.ts';
import { type PauseAlert, waitingPauseAlerts } from './pause-alert.ts';
import { type Permission } from './send.ts';

const START_PAUSES_MS = [100, 500];
const NO_LONGER_DEDUPLICATED = 'It may have arrived, and the channel no longer drops duplicates.';
const MOVED = 'It may have arrived, and the channel now leads to another URL.';

/** Why sending it could make a duplicate, if it could. */
function riskOf({ inDoubt, receiverVersion }: Claimed, channel: Channel): string | undefined {
  if (!inDoubt) return undefined;
  if (!channel.dropsDuplicates) return NO_LONGER_DEDUPLICATED;
  return receiverVersion === channel.receiverVersion ? undefined : MOVED;
}

/** Whether nothing can come between a claim and its start: no turn is taken, and no file is read. */
export function startsAtOnce({ channel, intervalMs }: Destination): boolean {
  return !intervalMs && Boolean(channel.sealedTarget);
}

function turnOf({ channel, intervalMs }: { channel: Channel; intervalMs?: number }): Turn {
  return { channel: channel.name, revision: channel.revision, intervalMs };
}

/** A message that is recorded as being sent, and has not left yet. */
export interface Delivery extends Permission {
  destination: Destination;
  sent: Claimed;
}

interface Claim {
  turn: Turn;
  claimed: Claimed[];
}

/** Takes a channel's due messages, and leases them to this instance. */
export class DueMessages {
  readonly #context: Context;
  readonly #destinations: Destinations;
  readonly #leases: Leases;
  readonly #chooser: Chooser;
  readonly #takeAgain: (channel: string) => void;
  /** Whose turn it was last on this instance, for channels whose row no send writes. */
  readonly #lastTenantIds = new Map<string, string>();

  constructor(
    context: Context,
    destinations: Destinations,
    leases: Leases,
    chooser: Chooser,
    takeAgain: (channel: string) => void,
  ) {
    this.#context = context;
    this.#destinations = destinations;
    this.#leases = leases;
    this.#chooser = chooser;
    this.#takeAgain = takeAgain;
  }

  async take(limit: number, channel: string): Promise<Delivery[]> {
    const { database, outbound, clock } = this.#context;
    const alert = (await waitingPauseAlerts(this.#context)).get(channel);
    if (outbound.isPaused && !alert) return [];
    const destination = await this.#destinations.of(
      await database.fork().findOne(Channel, { name: channel }),
    );
    if (destination instanceof UnusableChannel) {
      if (await this.#pause(channel)) this.#takeAgain(channel);
      return [];
    }
    if (destination.intervalMs) await clock.catchUp();
    const claim = await database.transaction(async (transaction) => {
      const situation = await readSituation(transaction, turnOf(destination));
      if (!situation) return [];
      const places = alert ? 0 : limit - URGENT_PLACES;
      const started = await this.#startAtOnce(transaction, destination, situation, places);
      if (started.length > 0) return started;
      return (await this.#claim(transaction, destination, situation, limit, alert)) ?? [];
    });
    if (Array.isArray(claim)) return claim;
    // A stored channel's revision guards its claim. The relay file has none, so it is read again.
    const { channel: row } = destination;
    if (row.sealedTarget || isDeepStrictEqual(await this.#destinations.of(row), destination)) {
      // Else the claims would wait for their lease to end. A step of the clock can end a statement.
      return retryWrite(() => this.#start(destination, claim, alert), {
        pausesMs: START_PAUSES_MS,
        shouldRetry: isTransientError,
      });
    }
    await database.transaction((transaction) => this.#leases.putBack(transaction, claim.claimed));
    this.#takeAgain(channel);
    return [];
  }

  /**
   * Like `take`, in the caller's transaction, and only for what needs no claim of its own. It gives
   * none if the channel has changed since it was read.
   */
  async takeWithin(transaction: Transaction, channel: Channel, limit: number): Promise<Delivery[]> {
    const situation = await readSituation(transaction, turnOf({ channel }));
    // Made anew each time, as an old secret signs only until its time.
    const destination = situation && (await this.#destinations.of(channel));
    if (!destination || destination instanceof UnusableChannel) return [];
    return this.#startAtOnce(transaction, destination, situation, limit);
  }

  /**
   * Says whether more may be due. It holds the channel meanwhile, so that a retry after its mending
   * finds all that was paused.
   */
  #pause(channel: string): Promise<boolean> {
    return this.#context.database.transaction(async (transaction) => {
      const row = await transaction.em.findOne(Channel, { name: channel }, FOR_UPDATE);
      const destination = await this.#destinations.of(row);
      if (!(destination instanceof UnusableChannel)) return true;
      return row?.enabled && !(destination instanceof RelayOff)
        ? this.#leases.pauseForFault(transaction, row, destination.message)
        : this.#leases.pause(transaction, { channel }, destination.message);
    });
  }

  /** Gives none if the `Chooser` has to decide. */
  async #startAtOnce(
    transaction: Transaction,
    destination: Destination,
    { hasUrgent, hasSilences }: Situation,
    limit: number,
  ): Promise<Delivery[]> {
    if (limit <= 0 || hasUrgent || hasSilences || !startsAtOnce(destination)) return [];
    // Asked with the connection open: a new one may just have shown a failover.
    if (this.#context.outbound.isPaused) return [];
    const { name: channel } = destination.channel;
    const portion = { channel, limit, lastTenantId: this.#lastTenantIds.get(channel) ?? '' };
    const started = await this.#underLease(destination, undefined, (terms) =>
      this.#leases.claimAndStart(transaction, portion, terms),
    );
    const last = started.at(-1);
    if (last) this.#lastTenantIds.set(channel, last.sent.tenantId);
    return started;
  }

  async #claim(
    transaction: Transaction,
    destination: Destination,
    situation: Situation,
    limit: number,
    alert: PauseAlert | undefined,
  ): Promise<Claim | undefined> {
    const leases = this.#leases;
    const { channel, intervalMs } = destination;
    const { name } = channel;
    if (!intervalMs) situation.lastTenantId = this.#lastTenantIds.get(name) ?? null;
    const { claimed: all, lastTenantId }: Chosen = alert
      ? { claimed: await leases.claim(transaction, name, only(alert.id), 1) }
      : await this.#chooser.choose(transaction, destination, situation, limit);
    if (!intervalMs && lastTenantId) this.#lastTenantIds.set(name, lastTenantId);
    const byRisk = Map.groupBy(all, (one) => riskOf(one, channel));
    for (const [risk, unsafe] of byRisk) if (risk) await leases.withhold(transaction, unsafe, risk);
    const claimed = byRisk.get(undefined);
    if (!claimed) return undefined;
    const turn = turnOf(destination);
    return { turn: intervalMs ? await takeTurn(transaction, turn, lastTenantId) : turn, claimed };
  }

  #start(
    destination: Destination,
    { turn, claimed }: Claim,
    alert: PauseAlert | undefined,
  ): Promise<Delivery[]> {
    return this.#context.database.transaction(async (transaction) => {
      if (!(await useTurn(transaction, turn))) {
        await this.#leases.putBack(transaction, claimed);
        return [];
      }
      return this.#underLease(destination, alert, async (terms) => {
        const started = await this.#leases.start(transaction, claimed, terms);
        const byId = new Map(started.map((sent) => [sent.id, sent]));
        return claimed.flatMap((one) => (byId.has(one.id) ? { ...one, ...byId.get(one.id) } : []));
      });
    });
  }

  /** Times the lease that `start` takes. */
  async #underLease(
    destination: Destination,
    alert: PauseAlert | undefined,
    start: (terms: Start) => Promise<Claimed[]>,
  ): Promise<Delivery[]> {
    const { leaseSeconds } = this.#context.settings;
    const { receiverVersion } = destination.channel;
    // Counted from before the database counts, so it ends first, whatever either clock says.
    const leaseEnd = performance.now() + leaseSeconds * 1000;
    const mayLeave = (): boolean => performance.now() < leaseEnd;
    const started = await start({ leaseSeconds, receiverVersion });
    // Committed, these would expire as UNKNOWN though nothing left.
    if (!mayLeave()) throw new Error('The lease ran out during the start, which was rolled back.');
    return started.map((sent) => ({ destination, sent, mayLeave, alert }));
  }
}

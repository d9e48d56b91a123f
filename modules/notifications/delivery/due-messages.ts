import { isDeepStrictEqual } from 'node:util';
import { FOR_UPDATE, isTransientError, retryWrite } from '../../../server/public/database.ts';
import type { Destination, Destinations } from '../destinations.ts';
import { Channel } from '../entities.ts';
import { RelayOff, UnusableChannel } from '../relay-file.ts';
import type { Context } from '../settings.ts';
import type { Chooser, Chosen } from './chooser.ts';
import { only } from './choosing-sql.ts';
import type { Leases } from './leases.ts';
import type { Claimed } from './leases-sql.ts';
import { readSituation, type Turn, takeTurn, useTurn } from './pacing-sql.ts';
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

/** A message that is recorded as being sent, and has not left yet. */
export interface Delivery extends Permission {
  destination: Destination;
  sent: Claimed;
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
    const claim = await this.#claim(destination, limit, alert);
    if (!claim) return [];
    // A stored channel's revision guards its claim. The relay file has none, so it is read again.
    const { channel: row } = destination;
    if (row.sealedTarget || isDeepStrictEqual(await this.#destinations.of(row), destination)) {
      // Else the claims would wait for their lease to end. A step of the clock can end a statement.
      return retryWrite(() => this.#start(destination, claim.turn, claim.claimed, alert), {
        pausesMs: START_PAUSES_MS,
        shouldRetry: isTransientError,
      });
    }
    await database.transaction((transaction) => this.#leases.putBack(transaction, claim.claimed));
    this.#takeAgain(channel);
    return [];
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

  #claim(
    destination: Destination,
    limit: number,
    alert: PauseAlert | undefined,
  ): Promise<{ turn: Turn; claimed: Claimed[] } | undefined> {
    const leases = this.#leases;
    const { channel, intervalMs } = destination;
    const { name, revision } = channel;
    const turn = { channel: name, revision, intervalMs };
    return this.#context.database.transaction(async (transaction) => {
      const situation = await readSituation(transaction, turn);
      if (!situation) return undefined;
      if (!intervalMs) situation.lastTenantId = this.#lastTenantIds.get(name) ?? null;
      const { claimed: all, lastTenantId }: Chosen = alert
        ? { claimed: await leases.claim(transaction, name, only(alert.id), 1) }
        : await this.#chooser.choose(transaction, destination, situation, limit);
      if (!intervalMs && lastTenantId) this.#lastTenantIds.set(name, lastTenantId);
      const byRisk = Map.groupBy(all, (one) => riskOf(one, channel));
      for (const [risk, unsafe] of byRisk)
        if (risk) await leases.withhold(transaction, unsafe, risk);
      const claimed = byRisk.get(undefined);
      if (!claimed) return undefined;
      return { turn: intervalMs ? await takeTurn(transaction, turn, lastTenantId) : turn, claimed };
    });
  }

  async #start(
    destination: Destination,
    turn: Turn,
    claimed: Claimed[],
    alert: PauseAlert | undefined,
  ): Promise<Delivery[]> {
    const leases = this.#leases;
    const { leaseSeconds } = this.#context.settings;
    const { receiverVersion } = destination.channel;
    // Counted from before the database counts, so it ends first, whatever either clock says.
    const leaseEnd = performance.now() + leaseSeconds * 1000;
    const mayLeave = (): boolean => performance.now() < leaseEnd;
    const started = await this.#context.database.transaction(async (transaction) => {
      if (!(await useTurn(transaction, turn))) {
        await leases.putBack(transaction, claimed);
        return [];
      }
      const sending = await leases.start(transaction, claimed, { leaseSeconds, receiverVersion });
      // Committed, these would expire as UNKNOWN though nothing left. As claims they return to READY.
      if (!mayLeave())
        throw new Error('The lease ran out during the start, which was rolled back.');
      return sending;
    });
    const byId = new Map(started.map((sent) => [sent.id, sent]));
    return claimed.flatMap((message) => {
      const sent = byId.get(message.id);
      return sent ? [{ destination, sent: { ...message, ...sent }, mayLeave, alert }] : [];
    });
  }
}

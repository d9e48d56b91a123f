import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { coalesceRuns } from '../../../core/coalesce-runs.ts';
import { Fault } from '../../../core/errors/fault.ts';
import { isLockTimeout, isTransientError } from '../../../core/errors/sqlstate.ts';
import type { Logger } from '../../../core/logger.ts';
import { startLoop } from '../../../core/loop.ts';
import type { Database } from '../../../database/database.ts';
import { isDatabaseTrouble } from '../../../database/troubles.ts';
import type { Events } from '../../events/events.ts';
import type { PublicEvents } from '../../events/public-events.ts';
import type { ModuleOutbound } from '../../outside-calls/outside-calls.ts';
import { Backlog } from './backlog.ts';
import { BatchSize } from './batch-size.ts';
import type { ForwardDestination, ForwardFailure } from './forwarder.ts';
import * as sql from './forwarders-sql.ts';

// No request begins later than this after a save. So it bounds what a crash makes it send again,
// and how long it may go on after an operator's change on another instance.
const SAVE_AFTER_MS = 250;
// While a request is under way.
const RENEW_MS = 1000;
const LEASE_MARGIN_MS = 1000;
// A steady stream keeps its lease.
const LINGER_MS = 250;
const STOP_GRACE_MS = 2000;

export interface TurnParts {
  database: Database;
  events: Events;
  publicEvents: PublicEvents;
  outbound: ModuleOutbound;
  log: Logger;
}

/** One instance's time with a forwarder's lease. It lasts while there are events, and none fails. */
export class Turn {
  readonly lease: sql.Lease;
  readonly #parts: TurnParts;
  readonly #backlog: Backlog;
  readonly #batch: BatchSize;
  readonly #save = coalesceRuns(() => this.#saveNow());
  readonly #abandoned = Promise.withResolvers<undefined>();
  /** On `performance.now()`, from before the statement that last renewed the lease. */
  #renewedAt: number;
  #isOver = false;
  #isCaughtUp = false;
  #sentCount = 0;
  #savedCount = 0;
  #wakeCount = 0;
  #onWake: (() => void) | undefined;

  constructor(parts: TurnParts, lease: sql.Lease, askedAt: number) {
    const { database, events, publicEvents, log } = parts;
    this.lease = lease;
    this.#parts = parts;
    this.#renewedAt = askedAt;
    this.#batch = new BatchSize(lease);
    this.#backlog = new Backlog(
      {
        read: (after, filter) => events.since(after, filter),
        em: database.fork(),
        publicEvents,
        log,
      },
      lease,
    );
  }

  get progress(): sql.Progress {
    const hasDelivered = this.#sentCount > this.#savedCount;
    return {
      place: this.#backlog.place,
      batchCeiling: this.#batch.ceiling,
      hasDelivered,
      isCaughtUp: this.#isCaughtUp,
    };
  }

  /** There are new events. */
  wake(): void {
    this.#wakeCount++;
    this.#onWake?.();
  }

  /** No further request leaves. */
  end(): void {
    this.#isOver = true;
    this.wake();
  }

  /** Like `end`, but it waits only briefly for a request under way. */
  stop(): void {
    this.end();
    void sleep(STOP_GRACE_MS, undefined, { ref: false }).then(this.#abandoned.resolve);
  }

  /** Gives the failure that ended it, if one did. */
  async run(
    open: () => Promise<ForwardDestination | undefined>,
  ): Promise<ForwardFailure | undefined> {
    const { log } = this.#parts;
    const renewing = startLoop('renewing a lease', RENEW_MS, log, () =>
      this.#saveIfOlder(SAVE_AFTER_MS),
    );
    try {
      const sending = open().then((destination) =>
        destination ? this.#sendAll(destination) : { problem: 'Its module does not know it.' },
      );
      return await Promise.race([sending, this.#abandoned.promise]);
    } catch (error) {
      // A pause, pruned events or the database's absence: none is the receiver's failure.
      const isDatabase =
        isTransientError(error) || isLockTimeout(error) || isDatabaseTrouble(error);
      if (error instanceof Fault || isDatabase) return undefined;
      log.error({ err: error, consumer: this.lease.name }, 'a forwarder failed');
      return { problem: "Ballast could not make the request: see the server's log." };
    } finally {
      this.end();
      await renewing.stop();
    }
  }

  async #sendAll(destination: ForwardDestination): Promise<ForwardFailure | undefined> {
    const backlog = this.#backlog;
    while (!this.#isOver && !this.#parts.outbound.isPaused) {
      // The embedded database runs on the event loop, and must let requests in.
      await nextTurn();
      const wakeCount = this.#wakeCount;
      const size = this.#batch.upTo(destination.batchSize);
      const hasMoved = await backlog.fill(size);
      if (backlog.events.length === 0) {
        if (backlog.blocker) return { problem: backlog.blocker.problem };
        if (hasMoved || wakeCount !== this.#wakeCount || (await this.#linger())) continue;
        this.#isCaughtUp = true;
        break;
      }
      await this.#saveIfOlder(SAVE_AFTER_MS);
      if (!this.#mayLeave()) break;
      const result = await destination.send(backlog.events.slice(0, size), () => this.#mayLeave());
      if ('problem' in result) {
        this.#batch.failed(result.eventCount ?? 1);
        return result;
      }
      if (result.sentCount === 0) break;
      backlog.drop(result.sentCount);
      this.#sentCount += result.sentCount;
      this.#batch.taken(result.sentCount);
    }
    return undefined;
  }

  /** A process that has stalled must not send: another may have the lease by now. */
  #mayLeave(): boolean {
    return !this.#isOver && performance.now() < this.#renewedAt + sql.LEASE_MS - LEASE_MARGIN_MS;
  }

  /** Says whether it was woken. */
  #linger(): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, LINGER_MS, false);
      this.#onWake = () => {
        clearTimeout(timer);
        resolve(true);
      };
    });
  }

  async #saveIfOlder(ms: number): Promise<void> {
    if (performance.now() > this.#renewedAt + ms) await this.#save();
  }

  async #saveNow(): Promise<void> {
    const [askedAt, sentCount] = [performance.now(), this.#sentCount];
    const em = this.#parts.database.fork();
    if (!(await sql.save(em, this.lease, this.progress, 'renew'))) this.end();
    this.#renewedAt = askedAt;
    this.#savedCount = sentCount;
  }
}

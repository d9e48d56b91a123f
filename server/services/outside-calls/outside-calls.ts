import type { Caller } from '../../core/caller.ts';
import type { Logger } from '../../core/logger.ts';
import type { Stoppable } from '../../core/loop.ts';
import type { Metrics } from '../../core/metrics.ts';
import type { StoreClock } from '../../database/clock.ts';
import type { Database } from '../../database/database.ts';
import { databaseNow } from '../../database/query.ts';
import { FOR_UPDATE } from '../../database/rows.ts';
import type { Transaction } from '../../database/transaction.ts';
import type { Alerts } from '../alerts/alerts.ts';
import { audit } from '../audit/audit.ts';
import { FailoverWatch } from '../failover/failover-watch.ts';
import { BEAT_TIMES } from '../failover/instances-sql.ts';
import type { Mirror } from '../mirrors/mirror.ts';
import type { Mirrors } from '../mirrors/mirrors.ts';
import type { ExchangeResult, OutboundExchange } from '../outbound/exchange.ts';
import type { Outbound, OutboundRequest, OutboundResult } from '../outbound/outbound.ts';
import { ONLY_ROW, OutsideCallState } from './entities.ts';
import { OutsideCallsPaused } from './paused.ts';
import { markRestored, readNoticingCopy } from './restored.ts';

export const PAUSE_NOTICE =
  'Outside calls are paused, as this database was restored or may have lost commits in a ' +
  'failover. Check what went out that it no longer knows of, and then run ' +
  '`ballast outside-calls resume`.';

const FAILOVER_ALERT =
  'Outside calls are paused: a failover or a point-in-time recovery may have lost commits, so ' +
  'messages and switches could be sent twice. Check what went out last, and then run ' +
  '`ballast outside-calls resume`.';

/** Each pause has its own, so that no quiet period holds it back and no earlier one leaves with it. */
function alertKeyOf({ pausedAt, cause }: OutsideCallState): string | undefined {
  return cause === 'FAILOVER' ? `platform.failover.${pausedAt?.toISOString()}` : undefined;
}

/** A module's way to outside parties, which a restore or a lossy failover shuts. */
export interface ModuleOutbound {
  /**
   * A failure is a result, which says whether the request may have arrived. While calls are paused
   * it rejects with `OutsideCallsPaused`, unless it carries the alert with `pauseAlertKey`.
   */
  send(request: OutboundRequest, carries?: { alertKey: string }): Promise<OutboundResult>;
  /** Like `send`, for another protocol over TCP. A pause that begins before its `commit` stops it too. */
  exchange<Answer>(
    request: OutboundExchange<Answer>,
    carries?: { alertKey: string },
  ): Promise<ExchangeResult<Answer>>;
  /** During a pause that a failover caused, the key of the alert that says so. It alone may leave. */
  readonly pauseAlertKey: string | undefined;
  /** Background work looks here before it takes a lease or counts an attempt. */
  readonly isPaused: boolean;
  /** When the last pause ended. What was stored before may have been overtaken by what was lost. */
  readonly resumedAt: Date | null;
  /** Throws `OutsideCallsPaused`. */
  assertNotPaused(): void;
  /** Calls back when something may leave that could not before, until the result is called. */
  onResume(callback: () => void): () => void;
}

interface HostParts {
  clock: StoreClock;
  database: Database;
  metrics: Metrics;
  outbound: Outbound;
  mirrors: Mirrors;
}

export class OutsideCalls implements ModuleOutbound {
  readonly #outbound: Outbound;
  readonly #log: Logger;
  readonly #follower: Mirror<void>;
  readonly #failovers: FailoverWatch;
  readonly #resumeCallbacks = new Set<() => void>();
  #isPaused = false;
  #resumedAt: Date | null = null;
  #alertKey: string | undefined;

  constructor(
    { database, clock, metrics, outbound, mirrors }: HostParts,
    alerts: Alerts,
    log: Logger,
  ) {
    clock.track(BEAT_TIMES);
    this.#outbound = outbound;
    this.#log = log;
    this.#follower = mirrors.declare('platform.outside-calls', async () =>
      this.#follow(await readNoticingCopy(database)),
    );
    this.#failovers = new FailoverWatch({
      database,
      log,
      onLoss: (transaction) => this.#pauseAfterFailover(transaction, alerts),
      catchUp: () => this.#follower.catchUp(),
      onDecided: () => this.#wakeSenders(),
    });
    metrics.gauge('outside_calls_paused', '1 from a pause until an operator resumes.', () =>
      Number(this.#isPaused),
    );
  }

  /** On a new timeline, this waits until it is known whether commits were lost. */
  start(): Promise<Stoppable> {
    return this.#failovers.start();
  }

  get isPaused(): boolean {
    return this.#isPaused || this.#failovers.isDeciding;
  }

  get pauseAlertKey(): string | undefined {
    return this.#failovers.isDeciding ? undefined : this.#alertKey;
  }

  get resumedAt(): Date | null {
    return this.#resumedAt;
  }

  assertNotPaused(): void {
    if (this.isPaused) throw new OutsideCallsPaused();
  }

  onResume(callback: () => void): () => void {
    this.#resumeCallbacks.add(callback);
    return () => this.#resumeCallbacks.delete(callback);
  }

  send(request: OutboundRequest, carries?: { alertKey: string }): Promise<OutboundResult> {
    if (this.#holdsBack(carries)) return Promise.reject(new OutsideCallsPaused());
    return this.#outbound.send(request);
  }

  async exchange<Answer>(
    request: OutboundExchange<Answer>,
    carries?: { alertKey: string },
  ): Promise<ExchangeResult<Answer>> {
    let isHeldBack = this.#holdsBack(carries);
    if (isHeldBack) throw new OutsideCallsPaused();
    const result = await this.#outbound.exchange({
      ...request,
      mayLeave: () => {
        isHeldBack = this.#holdsBack(carries);
        return !isHeldBack && request.mayLeave?.() !== false;
      },
    });
    if (isHeldBack) throw new OutsideCallsPaused();
    return result;
  }

  /** Does nothing unless they are paused. */
  async resume(
    transaction: Transaction,
    caller: Caller,
    note: string | null,
  ): Promise<OutsideCallState> {
    const state = await transaction.em.findOneOrFail(OutsideCallState, ONLY_ROW, FOR_UPDATE);
    const { pausedAt, cause, backupTakenAt } = state;
    if (!pausedAt) return state;
    const resumedAt = await databaseNow(transaction.em);
    Object.assign(state, { pausedAt: null, cause: null, backupTakenAt: null, resumedAt });
    await audit(transaction, caller, {
      action: 'outsideCallsResume',
      target: 'outside calls',
      before: { paused: true, pausedAt, cause, backupTakenAt },
      after: { paused: false, note },
    });
    await this.#follower.changed(transaction);
    return state;
  }

  #holdsBack(carries: { alertKey: string } | undefined): boolean {
    return this.isPaused && !(carries && carries.alertKey === this.pauseAlertKey);
  }

  async #pauseAfterFailover(transaction: Transaction, alerts: Alerts): Promise<void> {
    await markRestored(transaction, { cause: 'FAILOVER' });
    await this.#follower.changed(transaction);
    const key = alertKeyOf(
      await transaction.em.findOneOrFail(OutsideCallState, ONLY_ROW),
    ) as string;
    await alerts.raise({ module: 'platform', key, message: FAILOVER_ALERT }, transaction);
  }

  #follow(state: OutsideCallState): void {
    const { pausedAt, cause, backupTakenAt, resumedAt } = state;
    this.#resumedAt = resumedAt ?? null;
    this.#alertKey = alertKeyOf(state);
    if (this.#isPaused === Boolean(pausedAt)) return;
    this.#isPaused = !this.#isPaused;
    if (this.#isPaused) return this.#log.warn({ pausedAt, cause, backupTakenAt }, PAUSE_NOTICE);
    this.#log.info('outside calls are resumed');
    this.#wakeSenders();
  }

  #wakeSenders(): void {
    for (const callback of this.#resumeCallbacks) callback();
  }
}

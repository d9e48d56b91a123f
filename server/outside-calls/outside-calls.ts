import type { Caller } from '../access/caller.ts';
import { audit } from '../audit/audit.ts';
import type { Database } from '../database/database.ts';
import { databaseNow } from '../database/query.ts';
import { FOR_UPDATE } from '../database/rows.ts';
import type { Transaction } from '../database/transaction.ts';
import type { Events } from '../events/events.ts';
import { Mirror } from '../events/mirror.ts';
import type { Logger } from '../host/logger.ts';
import type { Metrics } from '../host/metrics.ts';
import type { Outbound, OutboundRequest, OutboundResult } from '../outbound/outbound.ts';
import { ONLY_ROW, OutsideCallState } from './entities.ts';
import { OutsideCallsPaused } from './paused.ts';
import { readNoticingCopy } from './restored.ts';

export const PAUSE_NOTICE =
  'Outside calls are paused, as this database was restored. Check what went out after the ' +
  'backup, and then run `ballast outside-calls resume`.';

/** A module's way to outside parties, which is shut from a restore until an operator opens it. */
export interface ModuleOutbound {
  /**
   * A failure is a result, which says whether the request may have arrived. While calls are paused
   * it rejects with `OutsideCallsPaused`.
   */
  send(request: OutboundRequest): Promise<OutboundResult>;
  /** Background work looks here before it takes a lease or counts an attempt. */
  readonly isPaused: boolean;
  /** When the last pause ended. What was stored before may have been overtaken by what was lost. */
  readonly resumedAt: Date | null;
  /** Throws `OutsideCallsPaused`. */
  assertNotPaused(): void;
  /** Call it in `create`. */
  onResume(callback: () => void): void;
}

interface HostParts {
  database: Database;
  events: Events;
  metrics: Metrics;
  outbound: Outbound;
  mirrors: Mirror<unknown>[];
}

export class OutsideCalls implements ModuleOutbound {
  readonly #outbound: Outbound;
  readonly #log: Logger;
  readonly #follower: Mirror<void>;
  readonly #resumeCallbacks: (() => void)[] = [];
  #isPaused = false;
  #resumedAt: Date | null = null;

  constructor({ database, events, metrics, outbound, mirrors }: HostParts, log: Logger) {
    this.#outbound = outbound;
    this.#log = log;
    this.#follower = new Mirror(database, events.topic('platform.outside-calls'), async () =>
      this.#follow(await readNoticingCopy(database)),
    );
    mirrors.push(this.#follower);
    metrics.gauge('outside_calls_paused', '1 from a restore until an operator resumes.', () =>
      Number(this.#isPaused),
    );
  }

  get isPaused(): boolean {
    return this.#isPaused;
  }

  get resumedAt(): Date | null {
    return this.#resumedAt;
  }

  assertNotPaused(): void {
    if (this.#isPaused) throw new OutsideCallsPaused();
  }

  onResume(callback: () => void): void {
    this.#resumeCallbacks.push(callback);
  }

  send(request: OutboundRequest): Promise<OutboundResult> {
    return this.#isPaused ? Promise.reject(new OutsideCallsPaused()) : this.#outbound.send(request);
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

  #follow({ pausedAt, cause, backupTakenAt, resumedAt }: OutsideCallState): void {
    this.#resumedAt = resumedAt ?? null;
    if (this.#isPaused === Boolean(pausedAt)) return;
    this.#isPaused = !this.#isPaused;
    if (this.#isPaused) return this.#log.warn({ pausedAt, cause, backupTakenAt }, PAUSE_NOTICE);
    this.#log.info('outside calls are resumed');
    for (const callback of this.#resumeCallbacks) callback();
  }
}

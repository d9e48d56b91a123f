import { randomUUID } from 'node:crypto';
import {
  type Cipher,
  type EntityManager,
  NotAppliedFault,
  type RequestContext,
  type Transaction,
} from '../../server/index.ts';
import { type Loop, startLoop } from '../../server/public/work.ts';
import * as sql from './claims-sql.ts';
import type { Context } from './settings.ts';
import { SharedStatement } from './shared-statement.ts';

const CLAIM_TRIES = 3;
/** A longer result is stored by its own request, within its caller's share of connections. */
const MAX_SHARED_RESULT_LENGTH = 16_384;

/** Where work runs: a request, or the like of one for a job. Its `em` is made when it is first read. */
export type WorkScope = Pick<RequestContext, 'em' | 'transaction' | 'isInTransaction'>;

/** A key to claim. `key` and `fingerprint` may be any text: only their hashes are stored. */
export interface ClaimRequest extends Omit<sql.NewClaim, 'id' | 'token'> {
  key: string;
}

export type HeldClaim = sql.NewClaim;

/** What a caller that did not get the claim may know. It gets no token, so it can release nothing. */
export type Duplicate =
  | { state: 'RUNNING' | 'UNKNOWN' | 'OTHER_REQUEST' }
  | { state: 'DONE'; result(): string | undefined };

/** Claims keys, keeps their leases alive, and ends them. */
export class Claims {
  readonly #context: Context;
  readonly #cipher: Cipher;
  /** By this instance's steady timer. `leaseEnd` counts from before the database does, so it is first. */
  readonly #held = new Map<HeldClaim, { since: number; leaseEnd: number }>();
  readonly #timelines = new WeakMap<HeldClaim, unknown>();
  readonly #inserts: SharedStatement<HeldClaim>;
  readonly #completions: SharedStatement<sql.Completion>;
  #renewing: Loop | undefined;

  constructor(context: Context) {
    this.#context = context;
    for (const columns of sql.TIMES) context.clock.track(columns);
    this.#cipher = context.vault.cipher('idempotency.claim');
    this.#inserts = new SharedStatement(context.database, (em, rows) =>
      this.#insert(em, rows, false),
    );
    this.#completions = new SharedStatement(context.database, sql.complete);
  }

  /** Call `forget` with a claim once its work is over. */
  async claim(scope: WorkScope, request: ClaimRequest): Promise<HeldClaim | Duplicate> {
    const { kind, operation, label, actor, freesOnLoss, expirySeconds } = request;
    const [id, fingerprint] = [
      this.#cipher.hash(request.key),
      this.#cipher.hash(request.fingerprint),
    ];
    const token = randomUUID();
    const held = {
      id,
      fingerprint,
      kind,
      operation,
      label,
      actor,
      token,
      freesOnLoss,
      expirySeconds,
    };
    for (let tries = 0; tries < CLAIM_TRIES; tries++) {
      const leaseEnd = performance.now() + this.#context.settings.leaseSeconds * 1000;
      if (await this.#tryClaim(scope, held)) {
        this.#held.set(held, { since: performance.now(), leaseEnd });
        this.#timelines.set(held, this.#context.database.timeline);
        return held;
      }
      const standing = await this.#statusOf(scope, held);
      if (standing?.state === 'FREE') await sql.deleteIfFree(scope.em, id);
      if (!standing || standing.state === 'FREE') continue;
      const { state, sealedResult } = standing;
      if (standing.fingerprint !== fingerprint) return { state: 'OTHER_REQUEST' };
      if (state !== 'DONE') return { state };
      return {
        state,
        result: () => (sealedResult ? this.#cipher.decrypt(sealedResult) : undefined),
      };
    }
    return { state: 'RUNNING' };
  }

  /** Await it before acting on a lease that seems to have ended, and before locking its row. */
  async catchUp(): Promise<void> {
    const { database, clock } = this.#context;
    // The embedded database's one connection is the caller's transaction's.
    if (database.isShared) await clock.catchUp();
  }

  forget(held: HeldClaim): void {
    this.#held.delete(held);
  }

  /**
   * Ends a claim together with its work, which then cannot commit if the lease was lost. With
   * `keep` false the key is free again.
   */
  async finishWithin(
    transaction: Transaction,
    held: HeldClaim,
    ending: { keep: boolean; result?: string; isLeased: boolean },
  ): Promise<void> {
    const { em } = transaction;
    // The embedded database cannot renew a lease during a transaction, nor give it to another.
    const whileLeased = ending.isLeased && this.#context.database.isShared && !this.#isInTime(held);
    const wasHeld = ending.keep
      ? (await sql.complete(em, [this.#completion(held, ending.result)], whileLeased)).size > 0
      : await sql.release(em, held, whileLeased);
    if (wasHeld) return;
    throw new NotAppliedFault('This request lost its key while it was held up, and was undone.');
  }

  /** For work that has committed by itself. Even a late result is better than an unknown one. */
  async complete(scope: WorkScope, held: HeldClaim, result: string | undefined): Promise<void> {
    const completion = this.#completion(held, result);
    const alone = async (): Promise<boolean> =>
      (await sql.complete(scope.em, [completion])).size > 0;
    const shares = !scope.isInTransaction && (result?.length ?? 0) <= MAX_SHARED_RESULT_LENGTH;
    await this.#tolerating(shares ? this.#completions.submit(completion, alone) : alone());
    // The new primary may lack the work, so a repeat must run. Only the statement above may have met it.
    if (held.freesOnLoss && this.#timelines.get(held) !== this.#context.database.timeline)
      await this.#tolerating(sql.remove(scope.em, held));
  }

  release(em: EntityManager, held: HeldClaim): Promise<void> {
    return this.#tolerating(sql.release(em, held));
  }

  /** Does at once what a crash would do when the lease has run out. */
  abandon(em: EntityManager, held: HeldClaim): Promise<void> {
    return this.#tolerating(sql.endLease(em, held, !this.#isInTime(held)));
  }

  /** Not with the workers: requests hold claims too, until the last has ended. */
  start(): void {
    const { database, clock, settings, log } = this.#context;
    const pace = { pauseMs: () => (settings.leaseSeconds * 1000) / 4 };
    this.#renewing = startLoop('renewing idempotency claims', pace, log, async () => {
      const oldest = performance.now() - settings.maxRunSeconds * 1000;
      const held = [...this.#held].filter(([, { since }]) => since > oldest);
      if (held.length === 0) return;
      await clock.catchUp();
      const { leaseSeconds } = settings;
      const leaseEnd = performance.now() + leaseSeconds * 1000;
      const claims = held.map(([one]) => one);
      const renewed = await sql.renew(database.upkeep(), claims, leaseSeconds);
      for (const [{ token }, times] of held) if (renewed.has(token)) times.leaseEnd = leaseEnd;
    });
  }

  async stop(): Promise<void> {
    await this.#renewing?.stop();
  }

  /** If so, the token is fence enough. The database's clock may just have been set forward. */
  #isInTime(held: HeldClaim): boolean {
    return performance.now() < (this.#held.get(held)?.leaseEnd ?? 0);
  }

  async #tryClaim(scope: WorkScope, held: HeldClaim): Promise<boolean> {
    const { isInTransaction } = scope;
    const alone = async (): Promise<boolean> =>
      (await this.#insert(scope.em, [held], isInTransaction)).size > 0;
    try {
      return await (isInTransaction ? alone() : this.#inserts.submit(held, alone));
    } catch (error) {
      // If only the answer was lost, the claim would put in doubt work that never began.
      if (!held.freesOnLoss) await this.release(scope.em, held);
      throw error;
    }
  }

  #insert(em: EntityManager, rows: HeldClaim[], isInTransaction: boolean): Promise<Set<string>> {
    const { leaseSeconds } = this.#context.settings;
    return sql.insert(em, rows, { leaseSeconds, isInTransaction });
  }

  async #statusOf(scope: WorkScope, held: HeldClaim): Promise<sql.ClaimStatus | undefined> {
    const status = await sql.statusOf(scope.em, held);
    const seemsOver = status?.state === 'FREE' || status?.state === 'UNKNOWN';
    if (!seemsOver || scope.isInTransaction) return status;
    await this.#context.clock.catchUp();
    return sql.statusOf(scope.em, held);
  }

  #completion({ id, token, expirySeconds }: HeldClaim, result: string | undefined): sql.Completion {
    const sealedResult = result === undefined ? null : this.#cipher.encrypt(result);
    return { id, token, expirySeconds, sealedResult };
  }

  /** The caller still gets the work's own answer. The claim is left to its lease. */
  async #tolerating(ending: Promise<unknown>): Promise<void> {
    await ending.catch((err: unknown) => this.#context.log.warn({ err }, 'a claim was not ended'));
  }
}

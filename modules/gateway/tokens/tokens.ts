import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Mirror } from '../../../server/public/database.ts';
import type { CallResultHandler } from '../call-result-handler.ts';
import type { CallSender, Ready } from '../calls/call-sender.ts';
import { outcomeOf, tokenFailureOf, unsent } from '../calls/outcome.ts';
import type { Directory } from '../config/directory.ts';
import type { Carrier } from '../entities.ts';
import { type Failure, RateLimitedError } from '../errors.ts';
import { FETCH_TOKEN } from '../operations.ts';
import type { PermitRequest, Permits } from '../permits.ts';
import type { Account } from '../protocols/account.ts';
import type { TokenGrant, TokenProtocol } from '../protocols/protocol.ts';
import { fingerprintOf } from '../protocols/protocols.ts';
import type { Context } from '../settings.ts';
import { type Token, type TokenKey, TokenStore } from './store.ts';

const LEASE_MARGIN_MS = 2000;
const POLL_MS = 50;
// Carriers lock an account that keeps signing in with a wrong password.
const REFUSAL_STANDS_MS = 5000;
const MAX_REFUSALS = 1000;

/** A call that needs a token. */
export interface TokenNeed {
  request: PermitRequest;
  carrier: Carrier;
  account: Account;
  protocol: TokenProtocol;
  timeoutMs: number;
}

interface Parts {
  directory: Mirror<Directory>;
  permits: Permits;
  resultHandler: CallResultHandler;
  sender: CallSender;
}

/** Gives calls their carrier's token. However many want a new one, it is fetched once. */
export class Tokens {
  readonly #context: Context;
  readonly #parts: Parts;
  readonly #store: TokenStore;
  readonly #underWay = new Map<string, Promise<Token | Failure>>();
  readonly #refusals = new LRUCache<string, Failure>({ max: MAX_REFUSALS, ttl: REFUSAL_STANDS_MS });

  constructor(context: Context, parts: Parts) {
    this.#context = context;
    this.#parts = parts;
    this.#store = new TokenStore(context.database, context.vault.cipher('gateway.token'));
  }

  /** Throws `RateLimitedError` if the limit has no room for the fetch. */
  async get(need: TokenNeed): Promise<Token | Failure> {
    const key: TokenKey = [need.carrier.id, fingerprintOf(need.carrier)];
    const name = key.join();
    const { exemption, isProbe, maxWaitMs = 0 } = need.request;
    const deadline = performance.now() + maxWaitMs;
    if (isProbe) this.#refusals.delete(name);
    const known = (await this.#store.read(key)).token ?? this.#refusals.get(name);
    if (known) return known;
    for (let other = this.#underWay.get(name); other; other = this.#underWay.get(name)) {
      try {
        return await other;
      } catch (error) {
        // The call that went for the token could wait less, or fewer rights, than this one.
        const mayGoOn = exemption || performance.now() < deadline;
        if (!(error instanceof RateLimitedError && mayGoOn)) throw error;
      }
    }
    const own = this.#obtain(key, need, deadline).finally(() => this.#underWay.delete(name));
    this.#underWay.set(name, own);
    return own;
  }

  /** It never throws, as the call that met this token has left and must be told how it ended. */
  async drop(token: Token): Promise<void> {
    await this.#store.drop(token).catch((error: unknown) => {
      this.#context.log.warn({ err: error }, 'a rejected token could not be dropped');
    });
  }

  async #obtain(key: TokenKey, need: TokenNeed, permitDeadline: number): Promise<Token | Failure> {
    // After a step forward, a token and another instance's lease only seem to have ended.
    await this.#context.clock.catchUp();
    // Long enough to outlast the lease of an instance that died.
    const deadline = performance.now() + need.timeoutMs + 2 * LEASE_MARGIN_MS;
    do {
      const { token, isLeased } = await this.#store.read(key);
      const found =
        token ?? (isLeased ? undefined : await this.#tryToFetch(key, need, permitDeadline));
      if (found) return found;
      await sleep(POLL_MS);
    } while (performance.now() < deadline && !this.#context.stopping.aborted);
    return (
      (await this.#store.read(key)).token ??
      unsent('TIMEOUT', 'No token: another instance is still fetching it.')
    );
  }

  /** The permit comes before the lease, so that no lease has to cover a wait. */
  async #tryToFetch(
    key: TokenKey,
    need: TokenNeed,
    permitDeadline: number,
  ): Promise<Token | Failure | undefined> {
    const { sender, permits } = this.#parts;
    const values = { operation: FETCH_TOKEN, parameters: {}, token: '' };
    const ready = await sender.prepare(this.#permitRequest(need, permitDeadline), need, (stamp) =>
      need.account.tokenExchange(need.protocol, { ...stamp, ...values }),
    );
    if (!('pass' in ready)) return tokenFailureOf(ready);
    let lease: string | undefined;
    try {
      lease = await this.#store.lease(key, (need.timeoutMs + LEASE_MARGIN_MS) / 1000);
    } finally {
      if (!lease) permits.giveBack(ready.pass);
    }
    if (!lease) return undefined;
    let token: Token | undefined;
    try {
      const result = await this.#fetch(key, need.carrier, ready);
      if ('category' in result) return result;
      token = await this.#store.save(key, lease, result);
      return token;
    } finally {
      if (!token) await this.#store.release(key, lease);
    }
  }

  async #fetch(
    key: TokenKey,
    carrier: Carrier,
    ready: Ready<TokenGrant | null>,
  ): Promise<TokenGrant | Failure> {
    const { sender, resultHandler } = this.#parts;
    const { secrets } = ready.exchange;
    const returned = await sender.send(ready, () => true);
    const outcome = outcomeOf(returned, (refusal) =>
      resultHandler.classify({ carrier, operation: FETCH_TOKEN }, { ...refusal, secrets }),
    );
    const failure = 'data' in outcome ? undefined : tokenFailureOf(outcome);
    if (failure?.category === 'ACCOUNT_CONFIGURATION') this.#refusals.set(key.join(), failure);
    const { operation } = ready.pass.request;
    await resultHandler.record(
      { carrier, operation, isSignIn: true },
      returned.durationMs,
      failure,
    );
    // The account has checked that a success holds a grant.
    return failure ?? ((outcome as { data: unknown }).data as TokenGrant);
  }

  /** Other calls wait for the token too, so it is not in the background, and nobody calls it off. */
  #permitRequest({ request, carrier }: TokenNeed, deadline: number): PermitRequest {
    const hasOwnLimit = this.#parts.directory.value.groupOf(carrier.id, FETCH_TOKEN);
    return {
      carrierId: carrier.id,
      operation: hasOwnLimit ? FETCH_TOKEN : request.operation,
      maxWaitMs: Math.max(deadline - performance.now(), 0),
      exemption: request.exemption,
      alwaysEnforced: request.alwaysEnforced,
      canWait: request.canWait,
      isProbe: request.isProbe,
      wasOverQuota: request.wasOverQuota,
    };
  }
}

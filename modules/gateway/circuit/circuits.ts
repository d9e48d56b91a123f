import type { Mirror } from '../../../server/public/database.ts';
import type { Directory } from '../config/directory.ts';
import type { Carrier } from '../entities.ts';
import type { Failure } from '../errors.ts';
import type { HeldCall, Hold, HoldSource } from '../holds.ts';
import { isSafe } from '../operations.ts';
import { heldError, type Permits } from '../permits.ts';
import { fingerprintOf } from '../protocols/protocols.ts';
import type { Context } from '../settings.ts';
import { evidenceOf, Streak } from './rules.ts';
import type { CircuitStore, Opening, SafeCall } from './store.ts';

/** A call that has ended, with its parameters if the gateway made it. */
export interface EndedCall {
  carrier: Carrier;
  operation: string;
  parameters?: Record<string, unknown>;
  isSignIn?: boolean;
}

export type Finding = Pick<Failure, 'category' | 'message' | 'retryAfterMs'> &
  Partial<Pick<Failure, 'mayHaveArrived'>>;

/** Undefined if the fault cannot be one card's. */
function cardOf(
  { parameters, isSignIn }: EndedCall,
  { mayHaveArrived }: Finding,
): string | undefined {
  if (isSignIn || !mayHaveArrived || Object.keys(parameters ?? {}).length === 0) return undefined;
  return JSON.stringify(parameters?.iccid ?? parameters);
}

/** The call itself if it is safe, or else the status of its card. */
function safeCallFor({ carrier, operation, parameters }: EndedCall): SafeCall | undefined {
  if (!parameters) return undefined;
  if (isSafe(carrier, operation)) return { operation, parameters };
  return 'iccid' in parameters ? { operation: 'QUERY_STATUS', parameters } : undefined;
}

/** Opens and closes carriers' circuits by the results of calls, and says which calls an open one holds. */
export class Circuits implements HoldSource {
  readonly #context: Context;
  readonly #store: CircuitStore;
  readonly #permits: Permits;
  readonly #directory: Mirror<Directory>;
  readonly #streaks = new Map<string, Streak<SafeCall | undefined>>();
  /** Results that arrive together would all try the same change. */
  readonly #changing = new Map<string, Promise<void>>();

  constructor(
    context: Context,
    store: CircuitStore,
    permits: Permits,
    directory: Mirror<Directory>,
  ) {
    this.#context = context;
    this.#store = store;
    this.#permits = permits;
    this.#directory = directory;
  }

  holdOf(call: HeldCall): Hold | undefined {
    const circuit = this.#store.mirror.value.get(call.carrierId);
    if (!circuit?.cause || circuit.awaitsCall || !this.#binds(call)) return undefined;
    const retryAfterMs = (circuit.nextProbeAt?.getTime() ?? 0) - this.#context.clock.now();
    return { reason: 'CIRCUIT', retryAfterMs: Math.max(retryAfterMs, 1000) };
  }

  /** Whether this call must ask `asProbe` first. */
  mayBeProbe(call: HeldCall): boolean {
    return this.#store.mirror.value.get(call.carrierId)?.awaitsCall === true && this.#binds(call);
  }

  /** Throws `RateLimitedError` for all but the one call that goes as the probe. */
  async asProbe<Request extends HeldCall>(request: Request): Promise<Request> {
    if (await this.#store.claimCall(request.carrierId)) return { ...request, isProbe: true };
    const hold = this.holdOf(request);
    if (hold) throw heldError(hold);
    return request;
  }

  /** It never rejects, as the call has left and its caller must be told how it ended. */
  async note(call: EndedCall, durationMs: number, failure: Finding | undefined): Promise<void> {
    const { id } = call.carrier;
    const evidence = evidenceOf(failure?.category);
    // That the sign-in works says nothing of the calls.
    if (evidence === 'NONE' || (call.isSignIn && !failure)) return;
    const cause = this.#store.mirror.value.get(id)?.cause;
    if (evidence !== 'FAULT') this.#streaks.delete(id);
    if (evidence === 'UNCLEAR' || (evidence === 'WORKS' && !cause)) return;
    const beganAt = new Date(this.#context.clock.now() - durationMs);
    if (!failure || evidence === 'WORKS')
      return this.#change(`${id} close`, () => this.#store.close(id, beganAt));
    const problem = failure.message || `A caller reported ${failure.category}.`;
    if (evidence === 'ACCOUNT' && cause !== 'ACCOUNT') {
      const probes = [safeCallFor(call)].filter((probe) => probe !== undefined);
      return this.#open(call.carrier, { cause: 'ACCOUNT', problem, probes, beganAt });
    }
    const probes = evidence === 'FAULT' && !cause && this.#countFault(call, failure, beganAt);
    if (probes) await this.#open(call.carrier, { cause: 'FAULTS', problem, probes, beganAt });
  }

  #binds(call: HeldCall): boolean {
    const { isProbe, canWait, exemption } = call;
    if (isProbe || exemption === 'MANUAL_SWITCH' || exemption === 'MANUAL_REFRESH') return false;
    return canWait === true || (!exemption && this.#permits.isEnforced(call));
  }

  /** Gives the probes for the circuit, if this fault is the one that opens it. */
  #countFault(call: EndedCall, failure: Finding, beganAt: Date): SafeCall[] | undefined {
    const { id } = call.carrier;
    if (beganAt < (this.#store.mirror.value.get(id)?.closedAt ?? 0)) return undefined;
    const streak = this.#streaks.get(id) ?? new Streak();
    this.#streaks.set(id, streak);
    const { faultsThatOpen } = this.#context.settings;
    if (!streak.add(cardOf(call, failure), safeCallFor(call), performance.now(), faultsThatOpen))
      return undefined;
    this.#streaks.delete(id);
    return [...streak.samples.values()].filter((probe) => probe !== undefined);
  }

  #open(carrier: Carrier, opening: Opening): Promise<void> {
    return this.#change(`${carrier.id} ${opening.cause}`, async () => {
      // This instance may have called with a password or an address that has just been mended.
      await this.#directory.catchUp();
      const present = this.#directory.value.carriers.get(carrier.id);
      if (present && fingerprintOf(present) === fingerprintOf(carrier))
        await this.#store.open(carrier.id, opening);
    });
  }

  #change(name: string, work: () => Promise<void>): Promise<void> {
    const changing =
      this.#changing.get(name) ??
      work()
        .catch((err: unknown) => this.#context.log.warn({ err }, 'a circuit could not be changed'))
        .finally(() => this.#changing.delete(name));
    this.#changing.set(name, changing);
    return changing;
  }
}

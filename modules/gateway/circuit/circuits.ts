import type { Mirror } from '../../../server/public/database.ts';
import type { Directory } from '../config/directory.ts';
import type { Carrier } from '../entities.ts';
import type { Failure } from '../errors.ts';
import type { HeldCall, Hold, HoldSource } from '../holds.ts';
import { isSafe } from '../operations.ts';
import { heldError, type Permits } from '../permits.ts';
import { fingerprintOf } from '../protocols/protocols.ts';
import type { Context } from '../settings.ts';
import { refusalAlert } from './alerts.ts';
import { cardKeyOf, evidenceOf, Streak } from './rules.ts';
import type { CircuitStore, Opening, SafeCall } from './store.ts';

const REPORT_ALERT_GAP_MS = 1000;

/** A call that has ended, with its parameters if the gateway made it. */
export interface EndedCall {
  carrier: Carrier;
  operation: string;
  parameters?: Record<string, unknown>;
  isSignIn?: boolean;
  isProbe?: boolean;
}

export type Finding = Pick<Failure, 'category' | 'message' | 'retryAfterMs'> &
  Partial<Pick<Failure, 'mayHaveArrived' | 'isUnexplained'>>;

/** Undefined if the fault cannot be one card's. */
function cardOf(
  { parameters, isSignIn }: EndedCall,
  { mayHaveArrived }: Finding,
): string | undefined {
  if (isSignIn || !mayHaveArrived || Object.keys(parameters ?? {}).length === 0) return undefined;
  return parameters && cardKeyOf(parameters);
}

/** A caller has credentials of its own, which count only where the gateway makes no calls. */
function speaksForAccount({ carrier, parameters, isSignIn }: EndedCall): boolean {
  return Boolean(parameters || isSignIn || !carrier.baseUrl);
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
  readonly #reportAlertedAt = new Map<string, number>();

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
    return this.#holdUntil(circuit.nextProbeAt);
  }

  /** Whether this call must ask `asProbe` first. */
  mayBeProbe(call: HeldCall): boolean {
    return this.#store.mirror.value.get(call.carrierId)?.awaitsCall === true && this.#binds(call);
  }

  /** The same for a caller's own call, which must not use up a probe that its report cannot end. */
  mayPermitBeProbe(carrier: Carrier, call: HeldCall): boolean {
    if (!this.mayBeProbe(call)) return false;
    const isAccount = this.#store.mirror.value.get(carrier.id)?.cause === 'ACCOUNT';
    return !isAccount || speaksForAccount({ carrier, operation: call.operation });
  }

  /** Throws `RateLimitedError` for all but the one call that goes as the probe. */
  async asProbe<Request extends HeldCall>(request: Request): Promise<Request> {
    // A call that a quota or a `Retry-After` keeps back would use up the probe, and tell nothing.
    const hold = this.#permits.holdOf(request);
    if (hold) throw heldError(hold);
    const claim = await this.#store.claimCall(request.carrierId);
    if (claim instanceof Date) throw heldError(this.#holdUntil(claim));
    return claim ? { ...request, isProbe: true } : request;
  }

  /** It never rejects, as the call has left and its caller must be told how it ended. */
  async note(call: EndedCall, durationMs: number, failure: Finding | undefined): Promise<void> {
    const { id } = call.carrier;
    const evidence = evidenceOf(failure?.category);
    // That the sign-in works says nothing of the calls.
    if (evidence === 'NONE' || (call.isSignIn && !failure)) return;
    const { cause, refusedAt } = this.#store.mirror.value.get(id) ?? {};
    if (evidence !== 'FAULT') this.#streaks.delete(id);
    if (evidence === 'UNCLEAR' || (evidence === 'WORKS' && !cause && !refusedAt)) return;
    const beganAt = new Date(this.#context.clock.now() - durationMs);
    if (!failure || evidence === 'WORKS') {
      const provesAccount = speaksForAccount(call);
      if (!provesAccount && cause !== 'FAULTS') return;
      const recovery = { beganAt, provesAccount, isProbe: call.isProbe === true };
      return this.#change(`${id} close ${provesAccount} ${recovery.isProbe}`, () =>
        this.#store.close(id, recovery),
      );
    }
    const problem = failure.message || `A caller reported ${failure.category}.`;
    if (evidence === 'ACCOUNT')
      return this.#noteRefusal(call, { ...failure, message: problem }, beganAt);
    const probes = !cause && this.#countFault(call, failure, beganAt);
    if (probes) await this.#open(call.carrier, { cause: 'FAULTS', problem, probes, beganAt });
  }

  #holdUntil(nextProbeAt: Date | null | undefined): Hold {
    const retryAfterMs = (nextProbeAt?.getTime() ?? 0) - this.#context.clock.now();
    return { reason: 'CIRCUIT', retryAfterMs: Math.max(retryAfterMs, 1000) };
  }

  #binds(call: HeldCall): boolean {
    const { isProbe, canWait, exemption } = call;
    if (isProbe || exemption === 'MANUAL_SWITCH' || exemption === 'MANUAL_REFRESH') return false;
    return canWait === true || (!exemption && this.#permits.isEnforced(call));
  }

  /** Only a refused sign-in opens the circuit by itself, as any other refusal may be one card's. */
  async #noteRefusal(call: EndedCall, failure: Finding, beganAt: Date): Promise<void> {
    const { carrier, isSignIn, isProbe = false } = call;
    const { message: problem, isUnexplained } = failure;
    const circuit = this.#store.mirror.value.get(carrier.id);
    const isOpen = circuit?.cause === 'ACCOUNT';
    if (!speaksForAccount(call)) return isOpen ? undefined : this.#tellOfReport(carrier, problem);
    if (isOpen && (!circuit.isUnexplained || isUnexplained)) return;
    const probes = [safeCallFor(call)].filter((probe) => probe !== undefined);
    const opening: Opening = { cause: 'ACCOUNT', problem, probes, beganAt, isUnexplained };
    if (isSignIn || isOpen) return this.#open(carrier, opening);
    const card = cardOf(call, failure);
    return this.#changeIfCurrent(carrier, `refusal ${card} ${isProbe}`, () =>
      this.#store.noteRefusal(carrier.id, { ...opening, card, isProbe }),
    );
  }

  async #tellOfReport(carrier: Carrier, problem: string): Promise<void> {
    const now = performance.now();
    if (now - (this.#reportAlertedAt.get(carrier.id) ?? -Infinity) < REPORT_ALERT_GAP_MS) return;
    this.#reportAlertedAt.set(carrier.id, now);
    await this.#change(`${carrier.id} report`, () =>
      this.#context.alert(...refusalAlert(carrier, problem)),
    );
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
    return this.#changeIfCurrent(carrier, opening.cause, () =>
      this.#store.open(carrier.id, opening),
    );
  }

  #changeIfCurrent(carrier: Carrier, name: string, work: () => Promise<void>): Promise<void> {
    return this.#change(`${carrier.id} ${name}`, async () => {
      // This instance may have called with a password or an address that has just been mended.
      await this.#directory.catchUp();
      const present = this.#directory.value.carriers.get(carrier.id);
      if (present && fingerprintOf(present) === fingerprintOf(carrier)) await work();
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

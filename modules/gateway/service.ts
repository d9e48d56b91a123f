import type { EntityManager, StrategyRegistry, Transaction } from '../../server/index.ts';
import { query } from '../../server/index.ts';
import type { Mirror, Page, PageRequest, StoreClock } from '../../server/public/database.ts';
import { LockMode } from '../../server/public/database.ts';
import type { Job, Stoppable } from '../../server/public/work.ts';
import type { Billing } from './billing-periods.ts';
import { CallResultHandler } from './call-result-handler.ts';
import { CallSender } from './calls/call-sender.ts';
import { type AttemptObserver, type CallRequest, Calls, type CarrierReply } from './calls/calls.ts';
import { Circuits } from './circuit/circuits.ts';
import { Prober, type ProbeSource } from './circuit/prober.ts';
import { CircuitStore } from './circuit/store.ts';
import { bindRulesToCarriers } from './config/carrier-rules.ts';
import { carrierIdOf } from './config/codes.ts';
import {
  type BillingStep,
  type CarrierDeletionStep,
  Configuration,
  findCarrier,
  type PresetStep,
} from './config/configuration.ts';
import { Directory } from './config/directory.ts';
import { type CarrierFilter, listCarriers } from './config/search.ts';
import { Carrier, type LimiterMode, type LimitGroup } from './entities.ts';
import { expiryJob } from './figures/expiry.ts';
import { Recorder } from './figures/recorder.ts';
import { Samples } from './figures/samples.ts';
import type { HeldCall, Hold } from './holds.ts';
import { Limiter } from './limiter/limiter.ts';
import { type Pace, Paces } from './limiter/paces.ts';
import { type Capacity, capacityOf, defaultWindow, groupWindow, modeOf } from './limiter/plan.ts';
import { PostgresWindows } from './limiter/postgres-store.ts';
import { RedisWindows } from './limiter/redis-store.ts';
import { StepGuard } from './limiter/step-guard.ts';
import { OwnCalls, type Permit } from './own-calls.ts';
import { PermitIds } from './permit-ids.ts';
import { type PermitRequest, Permits } from './permits.ts';
import type { Preset } from './presets/preset.ts';
import { presetNamed } from './presets/presets.ts';
import { Previews } from './protocols/preview.ts';
import type { Protocol, ProtocolStrategy } from './protocols/protocol.ts';
import { Protocols } from './protocols/protocols.ts';
import { type QuotaAllowance, Quotas } from './quotas/quotas.ts';
import { QuotaUsages } from './quotas/usage.ts';
import type { Context, Settings } from './settings.ts';
import { TOKEN_TIMES } from './tokens/store.ts';
import { Tokens } from './tokens/tokens.ts';

/** Throws to refuse a call. */
export type ApiCallGuard = (em: EntityManager, request: CallRequest) => Promise<void>;

export class Gateway {
  /** Register in `create`. */
  readonly protocols: StrategyRegistry<ProtocolStrategy>;
  readonly storedProtocols: Protocols;
  readonly previews: Previews;
  readonly directory: Mirror<Directory>;
  readonly configuration: Configuration;
  readonly circuits: CircuitStore;
  readonly ownCalls: OwnCalls;
  readonly quotas: Quotas;
  readonly quotaUsages: QuotaUsages;
  readonly samples: Samples;
  readonly paces: Paces;
  readonly clock: StoreClock;
  readonly expiry: Job;
  readonly apiCallGuards: ApiCallGuard[] = [];
  readonly #settings: Settings;
  readonly #limiter: Limiter;
  readonly #recorder: Recorder;
  readonly #permits: Permits;
  readonly #calls: Calls;
  readonly #prober: Prober;

  constructor(context: Context) {
    const { database, redis, settings, metrics, log } = context;
    const store = redis ? new RedisWindows(redis) : new PostgresWindows(database);
    const limiter = new Limiter(new StepGuard(store), log);
    this.#settings = settings;
    this.#limiter = limiter;
    this.directory = context.mirror('gateway.configuration', (em) => Directory.read(em));
    const protocols = new Protocols(context.vault.cipher('gateway.secret'));
    this.storedProtocols = protocols;
    this.protocols = protocols.strategies;
    this.previews = new Previews(context, protocols);
    this.quotas = new Quotas(context, this.directory);
    this.quotaUsages = new QuotaUsages(context);
    this.configuration = new Configuration(this.directory, protocols, this.quotas);
    bindRulesToCarriers(context.deps.errorClassification, this.configuration);
    this.clock = context.clock;
    this.clock.track(TOKEN_TIMES);
    this.#recorder = new Recorder(context, this.clock);
    this.paces = new Paces(context, this.directory);
    this.configuration.onLimitChange.push((transaction, id) => this.paces.reset(transaction, id));
    this.#permits = new Permits(
      settings,
      this.directory,
      limiter,
      this.#recorder,
      this.quotas,
      this.paces,
    );
    this.circuits = new CircuitStore(context);
    const circuits = new Circuits(context, this.circuits, this.#permits, this.directory);
    this.#permits.holdSources.push(this.quotas, circuits);
    this.configuration.onProbe.push((transaction, carrierId) =>
      this.quotas.refusals.lift(transaction, { carrierId }),
    );
    this.configuration.onProbe.push((transaction, id) => this.circuits.probeNow(transaction, id));
    this.beforeCarrierDeletion((transaction, { id }) => this.circuits.forget(transaction, id));
    const resultHandler = new CallResultHandler(context, this.#permits, this.#recorder, circuits);
    const ids = new PermitIds(context.vault.cipher('gateway.permit'), this.clock);
    this.ownCalls = new OwnCalls(ids, this.#permits, resultHandler, circuits);
    const parts = {
      permits: this.#permits,
      resultHandler,
      sender: new CallSender(context, this.#permits),
    };
    const tokens = new Tokens(context, { ...parts, directory: this.directory });
    this.#calls = new Calls(context, { ...parts, protocols, tokens, circuits });
    this.#prober = new Prober(context, {
      store: this.circuits,
      calls: this.#calls,
      directory: this.directory,
    });
    this.samples = new Samples(context, this.clock, this.directory);
    this.expiry = expiryJob(context);
    context.stopping.addEventListener('abort', () => limiter.endWaiting());
    metrics.gauge('gateway_waiters', 'Requests that wait for a permit.', () => limiter.waiting);
    metrics.gauge(
      'gateway_open_circuits',
      'Carriers whose circuit is open.',
      () => this.openCarrierIds().length,
    );
    metrics.gauge('gateway_store_up', "1 unless the limiter's last round failed.", () =>
      Number(limiter.isStoreReachable),
    );
  }

  /** All of them by id, from memory: a change on another instance shows within 2 s. */
  carriers(): ReadonlyMap<string, Carrier> {
    return this.directory.value.carriers;
  }

  openCarrierIds(): string[] {
    return [...this.circuits.mirror.value.values()].flatMap(({ carrierId, cause }) =>
      cause ? carrierId : [],
    );
  }

  /** Afterwards `carriers` has every change that was committed before this call. */
  refreshCarriers(): Promise<void> {
    return this.directory.catchUp();
  }

  /** One page of the stored carriers, by code. */
  listCarriers(
    em: EntityManager,
    filter: CarrierFilter,
    page: PageRequest,
  ): Promise<Page<Carrier>> {
    return listCarriers(em, filter, page);
  }

  /** All of them as they are stored, with what the transaction of `em` has changed. */
  readCarriers(em: EntityManager): Promise<Carrier[]> {
    return em.findAll(Carrier, { refresh: true });
  }

  /** For a section of the configuration file. Throws a `ValidationError` at the field `carrier`. */
  carrierIdOf(em: EntityManager, code: string): Promise<string> {
    return carrierIdOf(em, code);
  }

  /** The preset that its protocol began as. */
  presetOf({ protocol }: Carrier): Preset | undefined {
    return presetNamed(protocol?.preset);
  }

  findCarrier(id: string): Promise<Carrier | undefined> {
    return this.#permits.findCarrier(id);
  }

  /** The built-in operations, and then all that the configuration names. */
  operations(): string[] {
    return this.directory.value.operations(
      (carrier) => this.storedProtocols.protocolOf(carrier)?.operations ?? [],
    );
  }

  /** None for a carrier that does not exist. */
  async operationsOf(carrierId: string): Promise<string[]> {
    const carrier = await this.findCarrier(carrierId);
    if (!carrier) return [];
    return this.directory.value.operationsOf(carrier, this.storedProtocols.protocolOf(carrier));
  }

  /** The carrier's words for a card's state, as its protocol lists them. */
  statesOf(carrierId: string): NonNullable<Protocol['states']> {
    const carrier = this.carriers().get(carrierId);
    return (carrier && this.storedProtocols.protocolOf(carrier)?.states) ?? {};
  }

  /** Whether the carrier's protocol has LOOK_UP_CARD, and this call lacks a value that it gives. */
  needsLookUp(carrierId: string, operation: string, parameters: Record<string, unknown>): boolean {
    const carrier = this.carriers().get(carrierId);
    const protocol = carrier && this.storedProtocols.protocolOf(carrier);
    return protocol?.needsLookUp?.(operation, parameters) ?? false;
  }

  /** That of a limit which has none of its own. */
  defaultMode(): LimiterMode {
    return modeOf(null, this.#settings);
  }

  paceOfGroup(group: LimitGroup): Pace {
    return this.paces.of(groupWindow(group, this.#settings));
  }

  paceOfDefault(carrierId: string): Pace {
    return this.paces.of(defaultWindow(carrierId, this.#settings));
  }

  /** For a module that stores a carrier's id: it cannot be deleted before the transaction ends. */
  keepCarrier(transaction: Transaction, id: string): Promise<Carrier> {
    return findCarrier(transaction, id, LockMode.PESSIMISTIC_READ);
  }

  /** Call it in `create`. */
  beforeCarrierDeletion(step: CarrierDeletionStep): void {
    this.configuration.beforeCarrierDeletion.push(step);
  }

  /** The step runs in the transaction that gives a carrier a preset. Call it in `create`. */
  onPresetChosen(step: PresetStep): void {
    this.configuration.onPresetChosen.push(step);
  }

  /** The step runs in the transaction that changes a billing day or time zone. Call it in `create`. */
  onBillingChange(step: BillingStep): void {
    this.configuration.onBillingChange.push(step);
  }

  /** The stored billing days and time zones of these carriers, by id. */
  async readBillings(em: EntityManager, ids: string[]): Promise<Map<string, Billing>> {
    const sql = `select id, billing_day as "billingDay", time_zone as "timeZone"
      from gateway_carrier where id = any($1::uuid[])`;
    const rows = await query<Billing & { id: string }>(em, sql, [ids]);
    return new Map(rows.map(({ id, ...billing }) => [id, billing]));
  }

  /** Has a say in `carrierCall`, and none in the calls of modules. Call it in `create`. */
  guardApiCalls(guard: ApiCallGuard): void {
    this.apiCallGuards.push(guard);
  }

  /** The windows that an operation's calls pass: the carrier's, and a global one if there is one. */
  capacityOf(carrierId: string, operation: string): Capacity[] {
    const { slowdowns } = this.paces;
    const basis = { directory: this.directory.value, settings: this.#settings, slowdowns };
    return capacityOf({ carrierId, operation }, basis);
  }

  /** The pace at which background calls of an operation last until each of its quotas is reset. */
  quotaAllowancesOf(carrierId: string, operation: string): QuotaAllowance[] {
    return this.quotas.allowancesOf(carrierId, operation);
  }

  /** What would refuse this call now, besides its limit. From memory: ask before taking up work. */
  holdOf(call: HeldCall): Hold | undefined {
    return this.#permits.holdOf(call);
  }

  /** For a call that the caller makes itself, at once. Throws `RateLimitedError`. */
  acquire(request: PermitRequest): Promise<Permit> {
    return this.ownCalls.acquire(request);
  }

  /**
   * Never call it inside a transaction. Throws `CarrierCallError`. After any other error, such as
   * `RateLimitedError`, nothing was sent that the carrier could act on.
   */
  call(request: CallRequest): Promise<CarrierReply> {
    return this.#calls.call(request);
  }

  /** Joins the chain that every attempt passes. Call it in `create`. */
  observe(observer: AttemptObserver): void {
    this.#calls.observers.push(observer);
  }

  /** Offers safe calls with which to probe open circuits. Call it in `create`. */
  offerProbes(source: ProbeSource): void {
    this.#prober.sources.push(source);
  }

  work(): Stoppable {
    return this.#prober.start();
  }

  async start(): Promise<void> {
    await this.#limiter.start();
    this.#recorder.buffer.start();
  }

  async stop(): Promise<void> {
    await this.#limiter.stop();
    await this.quotas.drain();
    await this.#recorder.buffer.stop();
  }
}

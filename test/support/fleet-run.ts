// Does the same random things to some cards in Ballast and in the model.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SandboxCarrier } from '../../modules/gateway/sandbox/carrier.ts';
import type { Random } from '../../server/testing/faults/random.ts';
import { mutate } from './carrier.ts';
import type { Client, Untyped } from './client.ts';
import { switchCard } from './fleet.ts';
import { ModelCard, type ModelPool, poolBytesOf } from './fleet-model.ts';

const STATES = ['UNKNOWN', 'STOPPED', 'ACTIVE', 'ACTIVE', 'ACTIVE', 'ACTIVE', 'ACTIVE'] as const;
const START_DAYS = [null, null, 1, 15, 30];

const STANDING = `query ($tenantId: ID, $carrierId: ID) {
  cards(filter: { tenantId: $tenantId }) { nodes { iccid state stopReasons { kind } } }
  cardPools(filter: { carrierId: $carrierId }) { nodes { id usedBytes cardCount } }
  switchRequests(filter: { states: [QUEUED, RUNNING, UNCONFIRMED, FAILED] }, first: 100) {
    nodes { state card { tenantId } }
  }
}`;

export interface Site {
  admin: Client;
  sandbox: SandboxCarrier;
  carrierId: string;
  now(): number;
}

interface Reading {
  iccid: string;
  usedBytes: number;
  measuredAt: string;
}

/** One customer's cards and pools. Several of these run side by side. */
export class FleetRun {
  readonly cards: ModelCard[];
  readonly log: string[] = [];
  readonly #site: Site;
  readonly #random: Random;
  readonly #tenantId: string;
  readonly #token: string;
  readonly #pools: ModelPool[] = [];
  readonly #readings = new Map<ModelCard, Reading[]>();
  /** Cards whose carrier has yet to reset the counter for the new cycle. */
  #unreset = new Set<ModelCard>();
  /** A value near the old one, on the day of a reset, would be taken for a source that lags. */
  readonly #justReset = new Set<ModelCard>();
  readonly #crossed = new Set<ModelCard>();
  #underWay: (() => Promise<unknown>) | undefined;

  constructor(
    site: Site,
    random: Random,
    customer: { tenantId: string; token: string; stem: string },
  ) {
    this.#site = site;
    this.#random = random;
    this.#tenantId = customer.tenantId;
    this.#token = customer.token;
    this.cards = STATES.map((state, index) => new ModelCard(`${customer.stem}${index}`, state));
  }

  async create() {
    const { carrierId, sandbox } = this.#site;
    for (const cycleStartDay of [null, 15]) {
      const terms = { allowanceBytes: 1500, cycleStartDay };
      const input = { name: randomUUID(), carrierId, ...terms };
      const { id } = await this.#do('cardPoolCreate', input, '... on CardPool { id }');
      this.#pools.push({ id, ...terms });
    }
    for (const [index, card] of this.cards.entries()) {
      const { iccid, state } = card;
      card.pool = index < 5 ? this.#pools[index < 4 ? 0 : 1]! : null;
      card.allowanceBytes = index % 2 === 1 ? 700 : null;
      const terms = { poolId: card.pool?.id, allowanceBytes: card.allowanceBytes };
      await this.#do('cardCreate', { iccid, carrierId, state, tenantId: this.#tenantId, ...terms });
      if (state === 'STOPPED') sandbox.configure({ cards: { [iccid]: { state } } });
      if (state === 'UNKNOWN') await this.#do('cardRefresh', { iccid, checks: ['STATUS'] });
    }
  }

  async step() {
    const act = this.#random.weighted<() => Promise<unknown>>([
      [8, () => this.measure()()],
      [2, () => this.#repeatReading()],
      [6, () => this.#switch()],
      [4, () => this.#changeCards()],
      [3, () => this.#changePool()],
      [0.5, () => this.#stopAtCarrier()],
      [1, () => this.#useUpAndRaise()],
    ]);
    await act();
    this.follow();
  }

  /** Takes a reading, and gives the function that reports it, as often as it is called. */
  measure(bytes = this.#random.between(100, 900)) {
    const card = this.#random.pick(this.#activated().filter((one) => !this.#justReset.has(one)));
    if (!card) return async () => {};
    const readings = this.#readings.get(card) ?? [];
    const counter = readings.at(-1)?.usedBytes ?? 0;
    // So carriers reset late: until then the counter goes on from the old cycle's value.
    const resets = bytes < counter / 2 && this.#random.chance(0.6) && this.#unreset.delete(card);
    if (resets) this.#justReset.add(card);
    const at = this.#site.now();
    const usedBytes = resets ? bytes : counter + bytes;
    const reading = { iccid: card.iccid, usedBytes, measuredAt: new Date(at).toISOString() };
    this.#readings.set(card, [...readings, reading]);
    card.used.push({ at, bytes });
    return () => this.#do('cardUsageReport', reading);
  }

  /** A large reading is taken before the days pass, and comes only after them. */
  beforeDaysPass() {
    this.#underWay = this.measure(this.#random.between(500, 2000));
  }

  async afterDaysPass(isNewCycle: boolean) {
    this.log.push(`it is ${new Date(this.#site.now()).toISOString()}`);
    this.#justReset.clear();
    if (isNewCycle) this.#unreset = new Set(this.cards);
    await this.#underWay?.();
    this.follow();
  }

  follow() {
    const now = this.#site.now();
    for (const card of this.cards) card.follow(poolBytesOf(this.cards, card.pool, now), now);
  }

  expected() {
    const now = this.#site.now();
    return {
      cards: this.cards.map(({ iccid, state, reasons, calls }) => {
        const kinds = [...reasons].map((reason) => reason.split(' ')[0]!);
        return { iccid, state, reasons: kinds.sort((a, b) => a.localeCompare(b)), calls };
      }),
      pools: this.#pools.map((pool) => ({
        id: pool.id,
        usedBytes: poolBytesOf(this.cards, pool, now),
        cardCount: this.cards.filter((card) => card.pool === pool).length,
      })),
      unfinished: [],
    };
  }

  async actual() {
    const { admin, carrierId } = this.#site;
    const tenantId = this.#tenantId;
    const found = await admin.insistent.data(STANDING, { tenantId, carrierId });
    return {
      cards: found.cards.nodes.map(({ iccid, state, stopReasons }: Untyped) => {
        const kinds: string[] = stopReasons.map(({ kind }: Untyped) => kind);
        const reasons = kinds.sort((a, b) => a.localeCompare(b));
        return { iccid, state, reasons, calls: this.#callsFor(iccid) };
      }),
      pools: this.#pools.map(({ id }) =>
        found.cardPools.nodes.find((one: Untyped) => one.id === id),
      ),
      unfinished: found.switchRequests.nodes.filter(
        ({ card }: Untyped) => card.tenantId === tenantId,
      ),
    };
  }

  /** Where a stop and its lift have crossed, both were sent or neither. */
  takeOverCrossings() {
    for (const card of this.#crossed) {
      const more = this.#callsFor(card.iccid).slice(card.calls.length);
      if (more.join() === 'STOP_CARD,START_CARD') card.calls.push('STOP_CARD', 'START_CARD');
    }
    this.#crossed.clear();
  }

  #callsFor(iccid: string) {
    return this.#site.sandbox.calls
      .filter(
        ({ operation, parameters }) => operation.endsWith('_CARD') && parameters?.iccid === iccid,
      )
      .map(({ operation }) => operation);
  }

  #activated() {
    return this.cards.filter(({ state }) => state !== 'UNKNOWN');
  }

  async #do(name: string, input: object, selection = ''): Promise<Untyped> {
    this.log.push(`${name} ${JSON.stringify(input)}`);
    const result = await mutate(this.#site.admin.insistent, name, input, selection);
    if (result.message) throw new Error(`${name}: ${result.message}`);
    return result;
  }

  /** One comes twice, or one from before it comes late. Neither counts. */
  async #repeatReading() {
    const reading = this.#random.pick([...this.#readings.values()].flat());
    if (!reading) return;
    const measuredAt = new Date(Date.parse(reading.measuredAt) - 1).toISOString();
    const earlier = { ...reading, measuredAt, usedBytes: reading.usedBytes - 10 };
    await this.#do('cardUsageReport', this.#random.pick([reading, earlier]));
  }

  async #switch() {
    const { admin } = this.#site;
    const random = this.#random;
    // Mostly resumes of stopped cards, or soon none would be left for an allowance to stop.
    const action = random.chance(0.3) ? 'STOP' : 'RESUME';
    const isLikely = ({ state }: ModelCard) => action === 'RESUME' && state === 'STOPPED';
    const card = random.weighted(this.#activated().map((one) => [isLikely(one) ? 8 : 1, one]));
    const origin = random.pick(['RESELLER', 'RESELLER', 'CUSTOMER'] as const);
    const source = random.pick(['MANUAL', 'AUTOMATIC'] as const);
    this.log.push(`${origin} ${source} ${action} ${card.iccid}`);
    const client = origin === 'CUSTOMER' ? admin.as(this.#token) : admin;
    await switchCard(client.insistent, action, { iccid: card.iccid, source });
    if (action === 'STOP') card.stop(origin, source === 'MANUAL');
    else card.resume(origin, source === 'MANUAL', this.#site.now());
  }

  async #changeCards() {
    const random = this.#random;
    const cards = random.shuffled(this.cards).slice(0, random.between(1, 2));
    const pool = random.pick([null, ...this.#pools]);
    const terms = random.pick([
      { allowanceBytes: random.pick([null, 300, 700, 3000]) },
      { cycleStartDay: random.pick(START_DAYS) },
      { poolId: pool?.id ?? null },
    ]);
    const iccids = cards.map(({ iccid }) => iccid);
    if (cards.length > 1) await this.#do('cardBulkUpdate', { iccids, ...terms });
    else await this.#do('cardUpdate', { iccid: iccids[0], ...terms });
    for (const card of cards) Object.assign(card, 'poolId' in terms ? { pool } : terms);
  }

  async #changePool() {
    const pool = this.#random.pick(this.#pools);
    const terms = this.#random.chance(0.7)
      ? { allowanceBytes: this.#random.pick([null, 600, 1500, 5000]) }
      : { cycleStartDay: this.#random.pick(START_DAYS) };
    await this.#do('cardPoolUpdate', { id: pool.id, ...terms });
    Object.assign(pool, terms);
  }

  /** A pool's stop and its lift cross. */
  async #useUpAndRaise() {
    const pool = this.#random.pick(this.#pools);
    const pauseMs = this.#random.between(0, 150);
    await this.#do('cardPoolUpdate', { id: pool.id, allowanceBytes: 1 });
    await sleep(pauseMs);
    await this.#do('cardPoolUpdate', { id: pool.id, allowanceBytes: pool.allowanceBytes });
    for (const card of this.cards)
      if (card.pool === pool && card.state === 'ACTIVE') this.#crossed.add(card);
  }

  async #stopAtCarrier() {
    const card = this.#random.pick(this.cards.filter(({ state }) => state === 'ACTIVE'));
    if (!card) return;
    this.#site.sandbox.configure({ cards: { [card.iccid]: { state: 'STOPPED' } } });
    await this.#do('cardRefresh', { iccid: card.iccid, checks: ['STATUS'] });
    card.state = 'STOPPED';
  }
}

import type { Transaction } from '../../../server/index.ts';
import type { Destination } from '../destinations.ts';
import { sendsSummaries } from '../kinds/kind.ts';
import type { Settings } from '../settings.ts';
import { type HoldRule, readHoldRule } from '../silences/active.ts';
import {
  type Candidate,
  endGathering,
  hasMoreThan,
  lockBacklog,
  lockGathered,
} from '../summaries/members-sql.ts';
import type { Summaries } from '../summaries/summaries.ts';
import { type Choice, goingAlone, inTurns, only } from './choosing-sql.ts';
import type { Leases } from './leases.ts';
import type { Claimed } from './leases-sql.ts';
import { prolongStorm, type Situation } from './pacing-sql.ts';

/** Places for sends, beyond `max_in_flight`, that only CRITICAL may use. */
export const URGENT_PLACES = 4;

const MAX_MEMBERS = 1000;
const MINUTE_MS = 60_000;

export interface Chosen {
  claimed: Claimed[];
  /** Whose turn it was last. */
  lastTenantId?: string;
}

interface Round {
  transaction: Transaction;
  destination: Destination;
  situation: Situation;
  lastTenantId: string;
  holdOf: HoldRule | undefined;
}

/**
 * Claims what a channel sends next: CRITICAL first, then a summary if one is called for, or else each
 * tenant's oldest in turn. What a silence has come to match since it was queued is held instead.
 */
export class Chooser {
  readonly #settings: Settings;
  readonly #leases: Leases;
  readonly #summaries: Summaries;
  /** By channel. CRITICAL has a round of its own, so that it costs no other tenant a turn. */
  readonly #lastUrgentTenantIds = new Map<string, string>();

  constructor(settings: Settings, leases: Leases, summaries: Summaries) {
    this.#settings = settings;
    this.#leases = leases;
    this.#summaries = summaries;
  }

  /** `places`: those that are free on this instance, the urgent ones included. */
  async choose(
    transaction: Transaction,
    destination: Destination,
    situation: Situation,
    places: number,
  ): Promise<Chosen> {
    const { channel, kind, intervalMs } = destination;
    const holdOf = situation.hasSilences ? await readHoldRule(transaction) : undefined;
    const lastTenantId = situation.lastTenantId ?? '';
    const round = { transaction, destination, situation, lastTenantId, holdOf };
    const most = intervalMs ? 1 : places;
    const urgent = situation.hasUrgent ? await this.#claimUrgent(round, most) : [];
    const left = Math.min(most, places - URGENT_PLACES) - urgent.length;
    if (left <= 0) return { claimed: urgent };
    const summary = sendsSummaries(channel, kind) && (await this.#summarize(round));
    const rest = summary || (await this.#claim(round, inTurns(lastTenantId), left));
    return { ...rest, claimed: [...urgent, ...rest.claimed] };
  }

  async #claimUrgent(round: Round, limit: number): Promise<Claimed[]> {
    const { name } = round.destination.channel;
    const choice = inTurns(this.#lastUrgentTenantIds.get(name) ?? '', { urgent: true });
    const { claimed, lastTenantId } = await this.#claim(round, choice, limit);
    if (lastTenantId) this.#lastUrgentTenantIds.set(name, lastTenantId);
    return claimed;
  }

  /** Undefined if single messages are called for. */
  async #summarize(round: Round): Promise<Chosen | undefined> {
    const { transaction, destination, situation } = round;
    const { name } = destination.channel;
    // First, or new summaries could keep one that is to be retried waiting.
    const { claimed } = await this.#claim(round, goingAlone, 1);
    if (claimed.length > 0) return { claimed };
    const sendsAMinute = Math.ceil(MINUTE_MS / (destination.intervalMs as number));
    if (situation.isInStorm || (await hasMoreThan(transaction, name, sendsAMinute))) {
      const chosen = situation.isSummaryDue && (await this.#summarizeBacklog(round));
      return chosen || { claimed: [] };
    }
    await endGathering(transaction, name);
    const locked = await lockGathered(transaction, name, MAX_MEMBERS);
    const gathered = await this.#unsilenced(round, locked);
    return gathered.length > 0 ? (await this.#form(round, gathered)).chosen : undefined;
  }

  async #summarizeBacklog(round: Round): Promise<Chosen | undefined> {
    const { transaction, destination, lastTenantId } = round;
    const { name } = destination.channel;
    await endGathering(transaction, name);
    const locked = await lockBacklog(transaction, name, lastTenantId, MAX_MEMBERS);
    const backlog = await this.#unsilenced(round, locked);
    if (backlog.length === 0) return undefined;
    const { chosen, count } = await this.#form(round, backlog);
    const isAll = count === backlog.length && locked.length < MAX_MEMBERS;
    const { stormQuietSeconds: quietSeconds, summaryIntervalSeconds } = this.#settings;
    const pauseSeconds = isAll ? summaryIntervalSeconds : 0;
    await prolongStorm(transaction, name, { quietSeconds, pauseSeconds });
    return chosen;
  }

  async #form(
    { transaction, destination: { channel, kind } }: Round,
    waiting: Candidate[],
  ): Promise<{ chosen: Chosen; count: number }> {
    const { id, members } = await this.#summaries.form(transaction, kind, waiting);
    const claimed = await this.#leases.claim(transaction, channel.name, only(id), 1);
    return { chosen: { claimed, lastTenantId: members.at(-1)?.tenantId }, count: members.length };
  }

  async #claim(round: Round, choice: Choice, limit: number): Promise<Chosen> {
    const { transaction, destination } = round;
    const all = await this.#leases.claim(transaction, destination.channel.name, choice, limit);
    const claimed: Claimed[] = [];
    for (const one of await this.#unsilenced(round, all)) {
      const text = one.isSummary
        ? await this.#summaries.review(transaction, destination.kind, one)
        : {};
      if (text) claimed.push({ ...one, ...text });
      else await this.#leases.drop(transaction, one);
    }
    return { claimed, lastTenantId: all.at(-1)?.tenantId };
  }

  /** Holds those that a silence matches, and returns the others. */
  async #unsilenced<Row extends Candidate | Claimed>(
    { transaction, holdOf }: Round,
    rows: Row[],
  ): Promise<Row[]> {
    if (!holdOf) return rows;
    const judged = rows.map((row) => ({ row, hold: holdOf(row) }));
    const held = judged.flatMap(({ row: { id, state }, hold }) =>
      hold ? [{ id, state, ...hold }] : [],
    );
    await this.#leases.hold(transaction, held);
    return judged.filter(({ hold }) => !hold).map(({ row }) => row);
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { type EntityManager, query } from '../../../server/index.ts';
import type { StoreClock } from '../../../server/public/database.ts';
import { type Mirror } from '../../../server/public/database.ts';
import type { Directory } from '../config/directory.ts';
import type { Carrier } from '../entities.ts';
import { defaultWindow, groupWindow, type Window } from '../limiter/plan.ts';
import type { Context } from '../settings.ts';
import { countAtLimit, countDecisions, type DecisionCounts } from './results.ts';

export const HISTORY_SECONDS = 300;
// A second is read one second after its end, when every instance has written its share.
const LAG_SECONDS = 2;

interface Row {
  second: number;
  carrierId: string;
  windowKey: string;
  globalKey: string;
  result: string;
  overLimit: string;
  count: number;
}

export interface Sample extends DecisionCounts {
  at: Date;
  carriers(): (DecisionCounts & { carrier: Carrier })[];
  windows(): (DecisionCounts & Window)[];
}

/** What a sample is narrowed to. */
export interface SampleScope {
  carrierId: string | null;
  limitIds?: string[] | null;
}

export interface LimitRanking {
  limitIds: string[];
  totalCount: number;
}

function readSeconds(
  em: EntityManager,
  first: number,
  last: number,
  limitIds: string[] | null = null,
): Promise<Row[]> {
  return query<Row>(
    em,
    `select extract(epoch from second)::float8 as second, carrier_id as "carrierId",
            window_key as "windowKey", global_key as "globalKey", result,
            over_limit as "overLimit", count
     from gateway_second as stored
     where stored.second between to_timestamp($1::float8) and to_timestamp($2::float8)
       and ($3::text[] is null or window_key = any($3) or global_key = any($3))`,
    [first, last, limitIds],
  );
}

/** For each limit that was asked in these seconds: how many requests were over it. */
async function readExcess(
  em: EntityManager,
  first: number,
  last: number,
): Promise<Map<string, number>> {
  const rows = await query<{ key: string; excess: number }>(
    em,
    `select key, sum(case when over_limit in (side, 'BOTH') then count else 0 end)::float8 as excess
     from gateway_second as stored,
       lateral (values (window_key, 'OWN'), (global_key, 'GLOBAL')) as limits (key, side)
     where stored.second between to_timestamp($1::float8) and to_timestamp($2::float8)
     group by key`,
    [first, last],
  );
  return new Map(rows.map(({ key, excess }) => [key, excess]));
}

/** The limiter's decisions second by second, summed over all instances. */
export class Samples {
  readonly #context: Context;
  readonly #clock: StoreClock;
  readonly #directory: Mirror<Directory>;
  /** All subscribers share one read of each second. */
  readonly #recent = new LRUCache<number, Promise<Row[]>>({ max: 10 });

  constructor(context: Context, clock: StoreClock, directory: Mirror<Directory>) {
    this.#context = context;
    this.#clock = clock;
    this.#directory = directory;
  }

  async history(em: EntityManager, scope: SampleScope): Promise<Sample[]> {
    const first = this.#latestSecond() - HISTORY_SECONDS + 1;
    const rows = await readSeconds(em, first, first + HISTORY_SECONDS - 1, scope.limitIds);
    const bySecond = Map.groupBy(rows, ({ second }) => second);
    const sample = this.#sampler(scope);
    return Array.from({ length: HISTORY_SECONDS }, (_, index) =>
      sample(first + index, bySecond.get(first + index) ?? []),
    );
  }

  /** Those with the most requests over them come first, then those in use, and then the idle. */
  async busiest(em: EntityManager, carrierId: string | null, count: number): Promise<LimitRanking> {
    const last = this.#latestSecond();
    const excess = await readExcess(em, last - HISTORY_SECONDS + 1, last);
    const rank = (id: string): number => excess.get(id) ?? -1;
    const ids = this.#inScope({ carrierId }).windows.map(({ key }) => key);
    ids.sort((one, other) => rank(other) - rank(one));
    return { limitIds: ids.slice(0, count), totalCount: ids.length };
  }

  async *follow(scope: SampleScope, signal: AbortSignal): AsyncGenerator<Sample> {
    for (let second = this.#latestSecond(); ; second++) {
      // The database's clock may be set back or forward meanwhile.
      while (second > this.#latestSecond()) {
        second = Math.min(second, this.#latestSecond() + 2);
        await sleep(1001 - (this.#clock.now() % 1000), undefined, { signal });
      }
      second = Math.max(second, this.#latestSecond() - HISTORY_SECONDS);
      const rows =
        this.#recent.get(second) ?? readSeconds(this.#context.database.upkeep(), second, second);
      this.#recent.set(second, rows);
      yield this.#sampler(scope)(second, await rows);
    }
  }

  #latestSecond(): number {
    return Math.floor(this.#clock.now() / 1000) - LAG_SECONDS;
  }

  #inScope({ carrierId, limitIds }: SampleScope): { carriers: Carrier[]; windows: Window[] } {
    const { settings } = this.#context;
    const directory = this.#directory.value;
    const isShown = (id: string | null | undefined): boolean =>
      !carrierId || !id || id === carrierId;
    const carriers = [...directory.carriers.values()].filter(({ id }) => isShown(id));
    const groups = directory.groups.filter((one) => one.enabled && isShown(one.carrierId));
    const windows = [
      ...groups.map((group) => groupWindow(group, settings)),
      ...carriers.map(({ id }) => defaultWindow(id, settings)),
    ];
    return { carriers, windows: windows.filter(({ key }) => limitIds?.includes(key) ?? true) };
  }

  /** A global group shows the load of all carriers, also where only one was asked for. */
  #sampler(scope: SampleScope): (second: number, rows: Row[]) => Sample {
    const { carriers, windows } = this.#inScope(scope);
    const named = scope.limitIds && new Set(scope.limitIds);
    const isOfLimits = ({ windowKey, globalKey }: Row): boolean =>
      !named || named.has(windowKey) || (globalKey !== '' && named.has(globalKey));
    const isOfCarrier = ({ carrierId }: Row): boolean =>
      !scope.carrierId || carrierId === scope.carrierId;
    return (second, all) => {
      const rows = all.filter(isOfLimits);
      return {
        at: new Date(second * 1000),
        ...countDecisions(rows.filter(isOfCarrier)),
        carriers() {
          const byCarrier = Map.groupBy(rows, ({ carrierId }) => carrierId);
          return carriers.map((carrier) => ({
            carrier,
            ...countDecisions(byCarrier.get(carrier.id) ?? []),
          }));
        },
        windows() {
          const byOwn = Map.groupBy(rows, ({ windowKey }) => windowKey);
          const byGlobal = Map.groupBy(rows, ({ globalKey }) => globalKey);
          return windows.map((one) => ({
            ...one,
            ...(one.carrierId
              ? countAtLimit(byOwn.get(one.key) ?? [], 'OWN')
              : countAtLimit(byGlobal.get(one.key) ?? [], 'GLOBAL')),
          }));
        },
      };
    };
  }
}

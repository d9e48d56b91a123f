import { query } from '../../../server/index.ts';
import { type StoreClock } from '../../../server/public/database.ts';
import { type Counter, WriteBuffer } from '../../../server/public/work.ts';
import type { OverLimit } from '../limiter/excess.ts';
import type { Need } from '../limiter/plan.ts';
import type { Claim } from '../limiter/store.ts';
import type { Context } from '../settings.ts';
import { bucketOf } from './latency.ts';
import type { CallResult, DecisionResult } from './results.ts';

interface Tally {
  second: number;
  carrierId: string;
  operation: string;
  result: DecisionResult | CallResult;
  upToMs: number;
  windowKey: string;
  globalKey: string;
  overLimit: OverLimit | '';
  count: number;
}

function isSameTally(a: Tally, b: Tally): boolean {
  return (
    a.second === b.second &&
    a.carrierId === b.carrierId &&
    a.operation === b.operation &&
    a.result === b.result &&
    a.upToMs === b.upToMs &&
    a.windowKey === b.windowKey &&
    a.globalKey === b.globalKey &&
    a.overLimit === b.overLimit
  );
}

function keyOf(tally: Tally): string {
  const { second, carrierId, operation, result, upToMs, windowKey, globalKey, overLimit } = tally;
  return `${second} ${carrierId} ${result} ${upToMs} ${windowKey} ${globalKey} ${overLimit} ${operation}`;
}

// In the order of the keys, so that two instances do not deadlock.
const ADD = `
  with tally as (
    select *, to_timestamp(second) as at from json_to_recordset($1::text::json) as tally(
      second float8, "carrierId" text, operation text, result text, "upToMs" int, "windowKey" text,
      "globalKey" text, "overLimit" text, count int)
  ), seconds as (
    insert into gateway_second as stored
      (second, carrier_id, window_key, global_key, result, over_limit, count)
    select at, "carrierId", "windowKey", "globalKey", result, "overLimit", sum(count) from tally
    where "upToMs" = 0 group by 1, 2, 3, 4, 5, 6 order by 1, 2, 3, 4, 5, 6
    on conflict (second, carrier_id, window_key, global_key, result, over_limit)
      do update set count = stored.count + excluded.count
  )
  insert into gateway_minute as stored (carrier_id, minute, operation, result, up_to_ms, count)
  select "carrierId", date_trunc('minute', at), operation, result, "upToMs", sum(count) from tally
  group by 1, 2, 3, 4, 5 order by 1, 2, 3, 4, 5
  on conflict (carrier_id, minute, operation, result, up_to_ms)
    do update set count = stored.count + excluded.count`;

/** Counts decisions and calls in memory, and adds them to the tables in batches. */
export class Recorder {
  readonly buffer: WriteBuffer<Tally>;
  readonly #clock: StoreClock;
  /** A rush adds to one tally again and again, and so needs no key. */
  #last: Tally | undefined;
  readonly #decisions: Counter<'result'>;
  readonly #calls: Counter<'result'>;

  constructor(context: Context, clock: StoreClock) {
    const { metrics } = context;
    this.buffer = new WriteBuffer(context, {
      name: 'writing figures',
      keyOf,
      // The newer object stays, as it may be `#last`.
      merge: (older, newer) => Object.assign(newer, { count: older.count + newer.count }),
      write: (tallies) => {
        this.#last = undefined;
        return query(context.database.upkeep(), ADD, [JSON.stringify(tallies)]);
      },
    });
    this.#clock = clock;
    this.#decisions = metrics.counter('gateway_permits_total', 'Decisions of the limiter.', [
      'result',
    ]);
    this.#calls = metrics.counter('gateway_calls_total', 'Attempts to call a carrier.', ['result']);
  }

  noteDecision(
    need: Need,
    [own, global]: Claim[],
    result: DecisionResult,
    overLimit?: OverLimit,
  ): void {
    const wouldLimit = result === 'WOULD_WAIT' || result === 'WOULD_REFUSE';
    this.#decisions.inc({ result: wouldLimit ? 'WOULD_LIMIT' : result });
    this.#note(need, result, 0, own?.key, global?.key, overLimit);
  }

  noteCall(need: Need, result: CallResult, durationMs: number): void {
    this.#calls.inc({ result });
    this.#note(need, result, bucketOf(durationMs));
  }

  #note(
    { carrierId, operation }: Need,
    result: Tally['result'],
    upToMs: number,
    windowKey = '',
    globalKey = '',
    overLimit: Tally['overLimit'] = '',
  ): void {
    const second = Math.floor(this.#clock.now() / 1000);
    const tally = {
      second,
      carrierId,
      operation,
      result,
      upToMs,
      windowKey,
      globalKey,
      overLimit,
      count: 1,
    };
    if (this.#last && isSameTally(this.#last, tally)) this.#last.count++;
    else {
      this.#last = tally;
      this.buffer.add(tally);
    }
  }
}

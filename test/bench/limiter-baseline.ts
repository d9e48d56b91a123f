import { randomUUID } from 'node:crypto';
import { Valkey } from 'iovalkey';
import pg from 'pg';
import { RateLimiterPostgres, RateLimiterValkey } from 'rate-limiter-flexible';

const POOL_SIZES = [2, 4, 10, 32];

export interface Baseline {
  name: string;
  decide: () => Promise<unknown>;
}

/** rate-limiter-flexible in each set-up that might suit it, so that the fastest can be chosen. */
export async function startBaselines(
  points: number,
  { databaseUrl, redisUrl }: { databaseUrl: string; redisUrl: string | undefined },
): Promise<Baseline[]> {
  const [limit, key] = [{ points, duration: 1 }, randomUUID()];
  if (redisUrl) {
    return [false, true].map((enableAutoPipelining) => {
      const storeClient = new Valkey(redisUrl, { enableAutoPipelining });
      const limiter = new RateLimiterValkey({ ...limit, storeClient });
      const name = `${enableAutoPipelining ? 'with' : 'without'} auto-pipelining`;
      return { name, decide: () => limiter.consume(key) };
    });
  }
  const baselines: Baseline[] = [];
  for (const max of POOL_SIZES) {
    const storeClient = new pg.Pool({ connectionString: databaseUrl, max });
    // The library's own table, but unlogged, as the gateway's windows are.
    const tableName = `baseline_${max}`;
    await storeClient.query(
      `create unlogged table ${tableName} (
         key varchar(255) primary key, points integer not null default 0, expire bigint)`,
    );
    const limiter = new RateLimiterPostgres({
      ...limit,
      storeClient,
      tableName,
      tableCreated: true,
      clearExpiredByTimeout: false,
    });
    baselines.push({ name: `unlogged, with a pool of ${max}`, decide: () => limiter.consume(key) });
  }
  return baselines;
}

import type { ModuleRedis } from '../../../server/index.ts';
import {
  BUCKET_LIFE_MS,
  type BucketStore,
  type Counts,
  type Draw,
  type DrawResult,
} from './store.ts';

// A run's buckets are one hash, so that they expire and are dropped together. For each journey it
// has a field for the lock, one for each class, and one for each holder.
// ARGV: the step, the journey, the holder, and then pairs of a class and a count.
const SCRIPT = `
local key, step, journey, holder = KEYS[1], ARGV[1], ARGV[2], ARGV[3]
if step == 'drop' then return redis.call('DEL', key) end
local held = journey .. ' by ' .. holder
local function add(sign)
  for i = 4, #ARGV, 2 do
    redis.call('HINCRBY', key, journey .. ' ' .. ARGV[i], sign .. ARGV[i + 1])
  end
end

if step == 'giveBack' then
  if redis.call('HDEL', key, held) == 1 then add('') end
  return
end
local lock = redis.call('HGET', key, journey)
if step == 'fill' then
  if lock ~= holder then return end
  add('')
  return redis.call('HSET', key, journey, '')
end

if not lock then
  redis.call('HSET', key, journey, holder)
  redis.call('PEXPIRE', key, ${BUCKET_LIFE_MS}, 'NX')
  return 'load'
end
if lock ~= '' then return 'loading' end
if redis.call('HEXISTS', key, held) == 1 then return 'held' end
for i = 4, #ARGV, 2 do
  local left = tonumber(redis.call('HGET', key, journey .. ' ' .. ARGV[i]) or 0)
  if left < tonumber(ARGV[i + 1]) then return ARGV[i] end
end
add('-')
redis.call('HSET', key, held, '')
return 'taken'`;

/** Buckets that all instances share. */
export class RedisBuckets implements BucketStore {
  readonly #script: ReturnType<ModuleRedis['script']>;

  constructor(redis: ModuleRedis) {
    this.#script = redis.script(SCRIPT);
  }

  take(draw: Draw): Promise<DrawResult> {
    return this.#run('take', draw, draw.needs) as Promise<DrawResult>;
  }

  async fill(draw: Draw, counts: Counts): Promise<void> {
    await this.#run('fill', draw, counts);
  }

  async giveBack(draw: Draw): Promise<void> {
    await this.#run('giveBack', draw, draw.needs);
  }

  async drop(runId: string): Promise<void> {
    await this.#run('drop', { runId, journey: '', holder: '', needs: {} }, {});
  }

  #run(step: string, { runId, journey, holder }: Draw, counts: Counts): Promise<unknown> {
    return this.#script(
      [`ticketing:buckets:${runId}`],
      [step, journey, holder, ...Object.entries(counts).flat()],
    );
  }
}

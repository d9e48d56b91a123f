import { NO_VALKEY, sharedValkey } from '../support/valkey.ts';
import { compareDecisions } from './limiter-decisions.ts';
import { saturate } from './limiter-saturation.ts';
import type { BenchOptions } from './rounds.ts';

export async function benchLimiter(options: BenchOptions) {
  await using valkey = await sharedValkey();
  let met = true;
  for (const redisUrl of valkey ? [undefined, valkey.url] : [undefined]) {
    console.log(`\nThe limiter on ${redisUrl ? 'Valkey' : 'PostgreSQL'}`);
    if (!(await saturate(options, redisUrl))) met = false;
    if (!(await compareDecisions(options, redisUrl))) met = false;
  }
  if (!valkey) console.log(`\n${NO_VALKEY}`);
  return met && valkey !== undefined;
}

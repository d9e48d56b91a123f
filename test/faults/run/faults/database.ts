import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { sql } from '../../../support/postgres.ts';
import type { CommitCut } from '../../../support/proxy.ts';
import { until } from '../../../support/until.ts';
import { READ_ONLY } from '../wire.ts';
import type { Occasion } from './fault.ts';

const COMMITS_OF_A_CUT = 30;
const CUT_SHARE = 0.15;
const LOOK_PAUSE_MS = 200;
// From past the short leases to past an idle transaction's limit. Alipay refuses a link that is 30 s off.
const JUMP_SECONDS = { least: 4, most: 25 };

export async function crash({ site: { postgres, instances }, random }: Occasion) {
  // Only recovery from a crash empties an unlogged table.
  await sql(postgres.url, 'create unlogged table canary as select 1 as alive');
  // That commit has flushed the log, so a crash straight after it could lose nothing.
  await sleep(random.between(250, 1000));
  await until('clients are at work', () => instances.some(({ inFlight }) => inFlight > 0));
  await postgres.crash();
  await sleep(random.between(0, 2000));
  await postgres.start();
  assert.deepEqual(await sql(postgres.url, 'select from canary'), []);
  await sql(postgres.url, 'drop table canary');
  return 1;
}

export function cutCommits(side: CommitCut) {
  return async ({ site: { proxy }, random }: Occasion) => {
    const before = proxy.commitsCut[side];
    const cut = () => proxy.commitsCut[side] - before;
    const choose = () => (random.chance(CUT_SHARE) ? side : undefined);
    proxy.cutCommits(choose, choose);
    await until(`connections are cut ${side} commits`, () => cut() >= COMMITS_OF_A_CUT);
    proxy.cutCommits();
    return cut();
  };
}

/** By turns half of the open connections, or all of them and for a while the new ones too. */
export async function silence({ site: { proxy }, random, earlier }: Occasion) {
  const open = () => proxy.connectionsThatSent('').filter(({ isOpen }) => isOpen);
  const struck = await until('connections are open', () => {
    const chosen = open().filter(() => earlier % 2 === 1 || random.chance(0.5));
    return chosen.length > 0 && chosen;
  });
  for (const connection of struck) connection.silent = true;
  if (earlier % 2 === 1) proxy.set('silent');
  await sleep(random.between(1000, 3000));
  proxy.set('open');
  await until(
    'one is used',
    () => struck.some(({ isUnanswered }) => isUnanswered) || struck.every(({ isOpen }) => !isOpen),
  );
  const unanswered = struck.filter(({ isUnanswered }) => isUnanswered);
  await until('instances give up the silent connections', () =>
    unanswered.every(({ isOpen }) => !isOpen),
  );
  return unanswered.length;
}

export async function makeReadOnly({ site: { postgres }, wire, random }: Occasion) {
  const configure = async (change: string) => {
    await sql(postgres.url, `alter system ${change}`);
    await sql(postgres.url, 'select pg_reload_conf()');
  };
  const before = wire.retries.get(READ_ONLY);
  await configure('set default_transaction_read_only = on');
  await Promise.all([
    until('writes are refused', () => wire.retries.get(READ_ONLY) > before),
    sleep(random.between(1000, 4000)),
  ]);
  await configure('reset default_transaction_read_only');
  await until('it takes writes again', async () => {
    const [row] = await sql(postgres.url, 'show transaction_read_only');
    return row.transaction_read_only === 'off';
  });
  return wire.retries.get(READ_ONLY) - before;
}

/** Sets the clock wrong, and a little after Ballast has noticed that, right again. */
export function setClock(direction: 1 | -1) {
  return async ({ site: { cluster, postgres }, random }: Occasion) => {
    const noticed = async (): Promise<number> =>
      (await sql(postgres.url, 'select step_count from platform_clock'))[0].step_count;
    const jump = async (seconds: number) => {
      const before = await noticed();
      cluster.setClock(seconds);
      await until('Ballast notices the jump', async () => {
        await sleep(LOOK_PAUSE_MS);
        return (await noticed()) > before;
      });
    };
    const first = await noticed();
    const seconds = direction * random.between(JUMP_SECONDS.least, JUMP_SECONDS.most);
    await jump(seconds);
    await sleep(random.between(1500, 3500));
    await jump(-seconds);
    return (await noticed()) - first;
  };
}

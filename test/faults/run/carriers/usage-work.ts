import assert from 'node:assert/strict';
import { graphql } from '../../../generated/gql.ts';
import { mutate } from '../../../support/carrier.ts';
import type { Client } from '../../../support/client.ts';
import type { Actor, Work } from '../actor.ts';
import { createCard } from './carrier.ts';
import type { Carriers } from './carriers.ts';
import { isUsedUp, totalOf } from './check-allowances.ts';
import { exportRows, importCards } from './file-work.ts';
import type { Account, Notes } from './history.ts';
import { oneAtATime } from './turns.ts';

const ACCOUNTS_OF_A_KIND = 8;
const HEADROOM_BYTES = 1000;
const MOST_BYTES_OF_A_READING = 2000;
// Within the cycle, and in the past however the database's clock jumps.
const FIRST_READING_AT = Date.now() - 2 * 86_400_000;

// A repeat counts nothing, so what was counted is no part of the answer.
const READING = graphql(`
  mutation FaultReading($input: CardUsageReportInput!) {
    result: cardUsageReport(input: $input) { __typename }
  }
`);
const RAISE_CARD = graphql(`
  mutation FaultAllowance($input: CardUpdateInput!) { result: cardUpdate(input: $input) { __typename } }
`);
const RAISE_POOL = graphql(`
  mutation FaultPool($input: CardPoolUpdateInput!) { result: cardPoolUpdate(input: $input) { __typename } }
`);

/** Reports the usage of a card or a pool, and raises its allowance when that is used up. */
class Meter {
  readonly #account: Account;
  readonly #carriers: Carriers;
  readonly #notes: Notes;
  readonly #iccids: [string, ...string[]];
  readonly #counters = new Map<string, number>();
  #readings = 0;
  #mayAwaitLift = false;

  constructor(account: Account, carriers: Carriers, notes: Notes) {
    this.#account = account;
    this.#carriers = carriers;
    this.#notes = notes;
    this.#iccids = Object.keys(account.bytesByCard) as [string, ...string[]];
    notes.accounts.push(account);
  }

  async step(actor: Actor) {
    const { random } = actor;
    const account = this.#account;
    const wasUsedUp = isUsedUp(account);
    if (wasUsedUp && random.chance(0.8))
      return this.#raise(actor, totalOf(account) + HEADROOM_BYTES);
    // A pool's readings race for its sum, and its last card uses nothing.
    await Promise.all(this.#iccids.slice(0, 2).map((iccid) => this.#read(actor, iccid)));
    if (!wasUsedUp && isUsedUp(account)) {
      account.crossings++;
      if (this.#mayAwaitLift) account.doubtfulCrossings++;
    }
    this.#mayAwaitLift = false;
    if (random.chance(0.2)) await this.#export(actor, this.#iccids[0]);
  }

  async #read(actor: Actor, iccid: string) {
    const { random } = actor;
    const bytes = random.between(200, MOST_BYTES_OF_A_READING);
    const before = this.#counters.get(iccid) ?? 0;
    // Only a drop to less than half is a reset.
    const isReset = before > 2 * MOST_BYTES_OF_A_READING && random.chance(0.2);
    const usedBytes = isReset ? bytes : before + bytes;
    const measuredAt = new Date(FIRST_READING_AT + this.#readings++).toISOString();
    await actor.perform({
      kind: 'cardUsageReport',
      key: actor.newKey(),
      document: READING,
      variables: { input: { iccid, usedBytes, measuredAt } },
      claims: () => [],
    });
    this.#counters.set(iccid, usedBytes);
    this.#account.bytesByCard[iccid]! += bytes;
  }

  /** With a key, as a late repeat would bring an old allowance back. */
  async #raise(actor: Actor, allowanceBytes: number) {
    const { poolId } = this.#account;
    const [iccid] = this.#iccids;
    const once = { key: actor.newKey(), header: true, claims: () => [] };
    if (poolId) {
      const variables = { input: { id: poolId, allowanceBytes } };
      await actor.perform({ ...once, kind: 'cardPoolUpdate', document: RAISE_POOL, variables });
    } else if (actor.random.chance(0.6)) {
      const variables = { input: { iccid, allowanceBytes } };
      await actor.perform({ ...once, kind: 'cardUpdate', document: RAISE_CARD, variables });
    } else {
      const { main, reported } = this.#carriers;
      const lastRow = `${iccid},${main.id},,,${allowanceBytes}`;
      await importCards(actor, this.#notes, { carrierId: reported.id, lastRow });
      this.#mayAwaitLift = true;
    }
    this.#account.allowanceBytes = allowanceBytes;
  }

  #export(actor: Actor, iccid: string) {
    const expected = [String(this.#account.bytesByCard[iccid])];
    const wanted = { name: 'usage', filter: { iccid }, column: 'bytes', expected } as const;
    return exportRows(actor, this.#notes, wanted);
  }
}

function accountOf(poolId: string | null, iccids: string[]): Account {
  const bytesByCard = Object.fromEntries(iccids.map((iccid) => [iccid, 0]));
  return {
    poolId,
    allowanceBytes: HEADROOM_BYTES,
    bytesByCard,
    crossings: 0,
    doubtfulCrossings: 0,
  };
}

async function createAccounts(admin: Client, carrierId: string, number: number) {
  const terms = { carrierId, allowanceBytes: HEADROOM_BYTES };
  const name = `pool ${number}`;
  const pool = await mutate(admin, 'cardPoolCreate', { name, ...terms }, '... on CardPool { id }');
  assert.ok(pool.id, pool.message);
  const pooled: string[] = [];
  for (const card of [11, 12, 13])
    pooled.push(await createCard(admin, number, card, { carrierId, poolId: pool.id }));
  return [
    accountOf(null, [await createCard(admin, number, 10, terms)]),
    accountOf(pool.id, pooled),
  ];
}

/** Cards with an allowance, and pools of three. Each has one client at a time. */
export async function usageWork(admin: Client, carriers: Carriers, notes: Notes): Promise<Work> {
  const made = await Promise.all(
    Array.from({ length: ACCOUNTS_OF_A_KIND }, (_, number) =>
      createAccounts(admin, carriers.main.id, number),
    ),
  );
  const kinds = Map.groupBy(made.flat(), ({ poolId }) => poolId === null).values();
  // At the busiest a lift overtakes its stop, and at the quietest each switch has its time.
  const choices = Array.from(kinds, (accounts) =>
    accounts.map((account, index) => {
      const meter = new Meter(account, carriers, notes);
      return [1 / (index + 1), oneAtATime(0, (actor) => meter.step(actor))] as const;
    }),
  );
  return async (actor) => choices.map((steps) => [2.5, () => actor.random.weighted(steps)(actor)]);
}

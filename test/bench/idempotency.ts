import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { TestCarrier } from '../support/carrier.ts';
import type { Client, Untyped } from '../support/client.ts';
import { sql } from '../support/postgres.ts';
import { runLoad } from './load.ts';
import { alternate, type BenchOptions, judge, median, whole } from './rounds.ts';
import { startBallast } from './servers.ts';

const CROWD = 64;
const DATE = '2031-05-01';

/** A mutation, on data of its own for one round. */
interface Subject {
  nextRequest: () => { query: string; variables: object };
  isRight: (data: Untyped) => boolean;
  countEffects: () => Promise<number>;
}

async function cardCreates(admin: Client): Promise<Subject> {
  const { id: carrierId } = await TestCarrier.create(admin);
  const query = `mutation ($input: CardCreateInput!) {
    cardCreate(input: $input) { ... on Card { state } }
  }`;
  const newIccid = () =>
    `8986${String(BigInt(`0x${randomUUID().replaceAll('-', '')}`)).slice(-16)}`;
  return {
    nextRequest: () => ({ query, variables: { input: { carrierId, iccid: newIccid() } } }),
    isRight: ({ cardCreate }) => cardCreate.state === 'ACTIVE',
    async countEffects() {
      const { carrier } = await admin.data(
        `{ carrier(id: "${carrierId}") { cardCounts { active } } }`,
      );
      return carrier.cardCounts.active;
    },
  };
}

async function deducts(admin: Client): Promise<Subject> {
  const night = { hotelId: randomUUID(), roomTypeId: 'double', date: DATE };
  const span = `hotelId: "${night.hotelId}", roomTypeId: "double", from: "${DATE}", to: "${DATE}"`;
  await admin.data(
    `mutation { stockSet(input: { ranges: [{ ${span}, total: 1000000 }] }) { __typename } }`,
  );
  const query = `mutation ($input: StockOpInput!) {
    stockDeduct(input: $input) { ... on StockChange { changed duplicated } }
  }`;
  return {
    nextRequest: () => ({ query, variables: { input: { ...night, qty: 1, opId: randomUUID() } } }),
    isRight: ({ stockDeduct }) => stockDeduct.changed === 1 && !stockDeduct.duplicated,
    countEffects: async () =>
      (await admin.data(`{ stockCalendar(${span}) { used } }`)).stockCalendar[0].used,
  };
}

/** `target` is the part of a crowd's rate that the header must leave. */
const SUBJECTS = [
  { name: 'cardCreate (one transaction)', prepare: cardCreates, target: 0.75 },
  { name: 'stockDeduct (group commit)', prepare: deducts, target: 0.6 },
];

export async function benchIdempotency({ postgresUrl, rounds, seconds }: BenchOptions) {
  await using ballast = await startBallast(postgresUrl);
  const { admin, databaseUrl } = ballast;

  /** Checks that each answer had one effect and, with the header, has a stored response. */
  async function measure(prepare: typeof deducts, clients: number, hasKey: boolean) {
    const subject = await prepare(admin);
    const round = randomUUID();
    let sent = 0;
    const result = await runLoad({
      ...subject,
      url: admin.url,
      token: admin.token!,
      clients,
      seconds,
      nextHeaders: hasKey ? () => ({ 'idempotency-key': `${round}-${sent++}` }) : undefined,
    });
    const [{ stored }] = await sql(
      databaseUrl,
      'select count(sealed_result)::int as stored from idempotency_claim where label ^@ $1',
      [round],
    );
    assert.deepEqual(
      { effects: await subject.countEffects(), stored },
      { effects: result.count, stored: hasKey ? result.count : 0 },
    );
    return result;
  }

  const verdicts: boolean[] = [];
  for (const { name, prepare, target } of SUBJECTS) {
    for (const clients of [1, CROWD]) {
      console.log(
        `\nIdempotency-Key on ${name}, ${clients} at a time, ${rounds} rounds of ${seconds} s after a warm-up`,
      );
      const side = (hasKey: boolean) => () => measure(prepare, clients, hasKey);
      for (const hasKey of [false, true]) await side(hasKey)();
      const pairs = await alternate(rounds, [side(false), side(true)], ([bare, keyed], round) =>
        console.log(`  round ${round}: without ${whole(bare.rate)}/s, with ${whole(keyed.rate)}/s`),
      );
      for (const [index, label] of ['without', 'with'].entries()) {
        const of = (figure: 'rate' | 'p50' | 'p99') =>
          median(pairs.map((pair) => pair[index]![figure]));
        console.log(
          `  ${label}: ${whole(of('rate'))}/s, p50 ${of('p50').toFixed(1)} ms, p99 ${of('p99').toFixed(1)} ms`,
        );
      }
      const share = median(pairs.map(([bare, keyed]) => keyed.rate / bare.rate));
      const addedMs = median(pairs.map(([bare, keyed]) => keyed.p50 - bare.p50));
      const figure = `the header adds ${addedMs.toFixed(1)} ms at p50, and leaves ${share.toFixed(2)} of the rate`;
      if (clients === CROWD) verdicts.push(judge(figure, String(target), share >= target));
      else console.log(`  ${figure}`);
    }
  }
  return verdicts.every(Boolean);
}

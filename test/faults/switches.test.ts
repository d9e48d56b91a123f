import { randomUUID } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { mutate } from '../support/carrier.ts';
import { Client } from '../support/client.ts';
import { createStore, describeOnPostgres, startInstance } from '../support/deployment.ts';
import {
  historyOf,
  hurrySwitches,
  SETTLE_SECONDS,
  startFleet,
  switchCard,
} from '../support/fleet.ts';
import { spawnBallast } from '../support/process.ts';
import { until } from '../support/until.ts';

const SEED = 20312;
const CARDS = 10;
const WANTED = { STOP: 'STOPPED', RESUME: 'ACTIVE' };
const FAULTS = ['error-before', 'error-after', 'cut-before', 'cut-after', 'hang-late', 'pending'];

const step = fc.record({
  card: fc.integer({ min: 0, max: CARDS - 1 }),
  action: fc.constantFrom('STOP' as const, 'RESUME' as const),
  source: fc.constantFrom('AUTOMATIC' as const, 'AUTO_RENEWAL' as const, 'MANUAL' as const),
});

describeOnPostgres('switches through faults and a kill', () => {
  it('are never repeated on a guess, and end as last wanted or visibly failed', async () => {
    await using store = await createStore('PostgreSQL');
    await using doomed = await spawnBallast(store.env);
    const first = new Client(doomed.url);
    await hurrySwitches([first]);
    await using fleet = await startFleet(first, CARDS);
    await using bulkFleet = await startFleet(first, 30);
    await using caught = await startFleet(first);
    await using survivor = await startInstance(store.env);
    const second = survivor.client;
    const faults = Object.fromEntries(FAULTS.map((kind) => [kind, 0.06]));
    fleet.sandbox.configure({ seed: SEED, faults, latencyMs: 20, landAfterMs: 1500 });

    const steps = await fc.sample(step, { seed: SEED, numRuns: 60 });
    // Only a manual resume is accepted after a manual stop.
    const byHand = new Set<number>();
    const accepted = steps.filter(({ card, action, source }) => {
      if (source !== 'MANUAL') return action === 'STOP' || !byHand.has(card);
      if (action === 'STOP') byHand.add(card);
      else byHand.delete(card);
      return true;
    });
    expect(accepted.length).toBeLessThan(steps.length);
    const play = (some: typeof steps, clients: Client[]) =>
      Promise.all(
        [...Map.groupBy(some, ({ card }) => card)].map(async ([card, own]) => {
          for (const [index, one] of own.entries()) {
            const { action, source } = one;
            const answer = await switchCard(clients[index % clients.length]!, action, {
              iccid: fleet.iccids[card]!,
              source,
            });
            expect(answer.__typename).toBe(
              accepted.includes(one) ? 'SwitchRequest' : 'ConflictError',
            );
          }
        }),
      );
    await play(steps.slice(0, 35), [first, second]);
    await mutate(first, 'cardBulkSwitch', {
      requestId: randomUUID(),
      action: 'STOP',
      iccids: bulkFleet.iccids,
    });
    caught.sandbox.configure({ script: [{ kind: 'hang-after' }] });
    const unanswered = switchCard(first, 'STOP', { iccid: caught.iccid, source: 'MANUAL' });
    await until('a stop is in mid-call', () => caught.sent().length);
    await Promise.all([doomed.kill('SIGKILL'), unanswered.catch(() => {})]);
    await play(steps.slice(35), [second]);

    const { database } = survivor.application;
    const unfinished = `select from stop_resume_request where state in ('QUEUED', 'RUNNING', 'UNCONFIRMED')
                        union all select from stop_resume_card where recheck_at is not null`;
    await expect
      .poll(() => database.fork().execute(unfinished), { timeout: 150_000, interval: 250 })
      .toEqual([]);

    expect(await historyOf(second, caught.iccid)).toMatchObject({
      state: 'STOPPED',
      records: [{ outcome: 'UNKNOWN' }],
    });
    let doubts = 0;
    for (const { iccids, sandbox, switches } of [fleet, bulkFleet, caught]) {
      for (const iccid of iccids) {
        const { state, requests, records } = await historyOf(second, iccid);
        const calls = switches().filter(({ parameters }) =>
          JSON.stringify(parameters).includes(iccid),
        );
        expect(calls.length).toBeLessThanOrEqual(records.length);
        for (const [index, { attempt, action }] of records.entries()) {
          if (attempt === 1) continue;
          // Only a doubt is followed by another try here, and only once it can no longer land.
          const earlier = records[index - 1]!;
          expect(earlier).toMatchObject({
            action,
            outcome: expect.stringMatching(/UNKNOWN|ACCEPTED/),
          });
          const pauseMs = Date.parse(records[index]!.createdAt) - Date.parse(earlier.createdAt);
          expect(pauseMs).toBeGreaterThan(SETTLE_SECONDS * 1000 - 100);
        }
        doubts += records.filter(({ outcome }) => outcome === 'UNKNOWN').length;
        const last = requests.at(-1)!;
        const asked =
          iccids === fleet.iccids ? accepted.findLast(({ card }) => iccids[card] === iccid) : last;
        expect([state, last.action]).toEqual([sandbox.stateOf(iccid), asked!.action]);
        if (last.state !== 'FAILED') expect(state).toBe(WANTED[last.action]);
      }
    }
    expect(doubts).toBeGreaterThan(2);
  });
});

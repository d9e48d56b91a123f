import { Random } from '../../../server/testing/faults/random.ts';
import { check } from './check/checker.ts';
import { prepareClients } from './clients.ts';
import { blindSpots, outcomesOf } from './coverage.ts';
import { FAULT_KINDS, FAULTS } from './faults.ts';
import { catchUp, snapshot } from './gather.ts';
import type { History } from './history.ts';
import { Journal } from './journal.ts';
import { figure, printTable, printVerdicts } from './report.ts';
import { strikeAll } from './schedule.ts';
import type { Site } from './site.ts';
import { startSubscribers } from './subscribers.ts';
import { Wire } from './wire.ts';

export interface RunOptions {
  operations: number;
  faults: number;
  clients: number;
  seed: number;
}

export async function run(site: Site, options: RunOptions) {
  const { seed } = options;
  const say = (text: string) =>
    console.log(`${process.uptime().toFixed(0).padStart(5)} s  ${text}`);
  await using wire = new Wire(site.instances, site.token, new Random(seed, 'wire'));
  const journal = new Journal(wire, new Random(seed, 'twins'));
  await using subscribers = startSubscribers(site, wire, seed);
  const clients = await prepareClients(site, journal, seed, options.clients);

  // Clients go on until the last fault has ended, so that none strikes an idle system.
  const progress = () => journal.counts.total / options.operations;
  let areFaultsOver = false;
  const [struck] = await Promise.all([
    strikeAll(site, options, progress, (kind, number) =>
      say(`fault ${number}, after ${figure(journal.counts.total)} operations: ${kind}`),
    ).finally(() => {
      areFaultsOver = true;
    }),
    clients.workUntil(() => areFaultsOver && progress() >= 1),
  ]);
  say('waiting for Ballast to finish what it has accepted');
  const { unfinished, outside, stored } = await snapshot(site);
  await clients.replaySome();
  const history: History = {
    operations: journal.operations,
    subscribers: await catchUp(subscribers.all, stored),
    outside,
    stored,
  };
  say('checking');

  const { counts } = journal;
  const { retries, requests, surprises } = wire;
  printTable(
    `${figure(counts.total)} operations, in ${figure(requests)} requests`,
    counts.entries(),
  );
  printTable(
    `${figure(struck.faults.total)} faults`,
    FAULT_KINDS.map((kind) => [
      kind,
      struck.faults.get(kind),
      `${FAULTS[kind].evidence}: ${figure(struck.evidence.get(kind))}`,
    ]),
  );
  printTable(`${figure(retries.total)} retries`, retries.entries());
  printTable(
    'Outcomes',
    outcomesOf(history)
      .entries()
      .sort(([a], [b]) => a.localeCompare(b)),
  );
  const hasPassed = printVerdicts([
    ...check(history),
    { guarantee: 'all accepted work was finished', violations: unfinished },
    { guarantee: 'no internal error, and no refusal without cause', violations: surprises },
    {
      guarantee: 'every kind of work and fault took place',
      violations: blindSpots(history, struck, retries.total).map((spot) => `Never: ${spot}.`),
    },
  ]);
  return { hasPassed, history };
}

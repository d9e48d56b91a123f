import { Random } from '../../../server/testing/faults/random.ts';
import { check } from './check/checker.ts';
import { prepareClients } from './clients.ts';
import { blindSpots, outcomesOf } from './coverage.ts';
import type { Domain } from './domain.ts';
import { FAULT_KINDS, FAULTS, type Fault } from './faults.ts';
import { catchUp, snapshot } from './gather.ts';
import type { History } from './history.ts';
import { Journal } from './journal.ts';
import { figure, printTable, printVerdicts } from './report.ts';
import { strikeAll } from './schedule.ts';
import type { RunningDomain, Site } from './site.ts';
import { startSubscribers } from './subscribers.ts';
import { Wire } from './wire.ts';

export interface RunOptions {
  operations: number;
  faults: number;
  clients: number;
  seed: number;
  domains: Domain[];
  /** Of the faults. */
  kinds?: RegExp;
}

export async function run(site: Site, domains: RunningDomain[], options: RunOptions) {
  const { seed } = options;
  const say = (text: string) =>
    console.log(`${process.uptime().toFixed(0).padStart(5)} s  ${text}`);
  await using wire = new Wire(site.instances, site.token, new Random(seed, 'wire'));
  const journal = new Journal(wire, new Random(seed, 'twins'));
  await using subscribers = startSubscribers(
    site,
    wire,
    domains.flatMap(({ feeds }) => feeds),
  );
  const works = domains.flatMap((domain) => domain.works);
  const parties = domains.flatMap((domain) => domain.parties ?? []);
  const kinds = FAULT_KINDS.filter((kind) => {
    const fault: Fault = FAULTS[kind];
    return (options.kinds?.test(kind) ?? true) && (fault.applies?.(domains) ?? true);
  });
  if (kinds.length === 0) throw new Error('No kind of fault fits --kinds and --domains.');
  const count = Math.max(options.faults, kinds.length);
  const clients = await prepareClients(works, journal, seed, options.clients);

  // Clients go on until the last fault has ended, so that none strikes an idle system.
  const progress = () => journal.counts.total / options.operations;
  let areFaultsOver = false;
  const [struck] = await Promise.all([
    strikeAll(site, { parties, kinds, count }, progress, (kind, number) =>
      say(`fault ${number}, after ${figure(journal.counts.total)} operations: ${kind}`),
    ).finally(() => {
      areFaultsOver = true;
    }),
    clients.workUntil(() => areFaultsOver && progress() >= 1),
  ]);
  say('waiting for Ballast to finish what it has accepted');
  for (const domain of domains) await domain.calmDown?.();
  const { stored, outside, alerts } = await snapshot(site, domains);
  await clients.replaySome();
  const history: History = {
    operations: journal.operations,
    subscribers: await catchUp(subscribers.all, stored),
    faults: struck.spans,
    clockJumps: site.clockJumps,
    alerts,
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
    kinds.map((kind) => [
      kind,
      struck.faults.get(kind),
      `${FAULTS[kind].evidence}: ${figure(struck.evidence.get(kind))}`,
    ]),
  );
  printTable(`${figure(retries.total)} retries`, retries.entries());
  printTable(
    'Outcomes',
    outcomesOf(history, domains)
      .entries()
      .sort(([a], [b]) => a.localeCompare(b)),
  );
  const spots = blindSpots(history, domains, struck.evidence, retries.total);
  // Some outcomes need a fault that was left out.
  if (options.kinds && spots.length > 0) console.log(`\nNever: ${spots.splice(0).join('; ')}.`);
  const hasPassed = printVerdicts([
    ...check(history, domains),
    { guarantee: 'no internal error, and no refusal without cause', violations: surprises },
    {
      guarantee: 'every kind of work and fault took place',
      violations: spots.map((spot) => `Never: ${spot}.`),
    },
  ]);
  return { hasPassed, history };
}

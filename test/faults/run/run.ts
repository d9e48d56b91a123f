import { Random } from '../../../server/testing/faults/random.ts';
import { Tally } from '../../../server/testing/faults/tally.ts';
import { type CheckResult, check } from './check/checker.ts';
import { acknowledged, checkLoss, countHeldBack, countLost } from './check/loss.ts';
import { prepareClients } from './clients.ts';
import { blindSpots, outcomesOf } from './coverage.ts';
import type { Domain } from './domain.ts';
import { DOMAINS } from './domains.ts';
import { FAULT_KINDS, FAULTS, LOSSY_FAILOVER } from './faults/kinds.ts';
import { loseCommits, type Stage } from './faults/lost-commits.ts';
import { planFaults, strikeAll } from './faults/schedule.ts';
import { catchUp, snapshot } from './gather.ts';
import type { History } from './history.ts';
import { Journal } from './journal.ts';
import { figure, say } from './report.ts';
import type { RunningDomain, Site } from './site.ts';
import { startSubscribers } from './subscribers.ts';
import { Wire } from './wire.ts';

const HELD_BACK = 'sent again only after a lift';
const SPARE_LOSSES = 2;

export interface RunOptions {
  operations: number;
  faults: number;
  clients: number;
  seed: number;
  domains: Domain[];
  /** Of the faults. */
  kinds?: RegExp;
  /** The major version to take from conda-forge. */
  postgres?: number;
}

/** What a run has found so far. It outlives one that breaks off. */
export interface Findings {
  verdicts: CheckResult[];
  /** The first that failed a check, or else the main one. */
  history?: History;
}

function chooseKinds(domains: RunningDomain[], pattern: RegExp | undefined) {
  const kinds = FAULT_KINDS.filter((kind) => pattern?.test(kind) ?? true);
  const possible = kinds.filter((kind) => FAULTS[kind]?.applies?.(domains) ?? true);
  if (possible.length === 0) throw new Error('No kind of fault fits --kinds and --domains.');
  return { possible, leftOut: kinds.filter((kind) => !possible.includes(kind)) };
}

/** Every fault that loses nothing, and then the whole history. */
async function runFaults(stage: Stage, plan: string[], operations: number) {
  const { site, domains, wire, journal, clients } = stage;
  const feeds = domains.flatMap((domain) => domain.feeds);
  await using subscribers = startSubscribers(site, wire, feeds, site.firstCursor);
  // Clients go on until the last fault has ended, so that none strikes an idle system.
  const progress = () => journal.counts.total / operations;
  let [number, areFaultsOver] = [0, false];
  const [struck] = await Promise.all([
    strikeAll(stage, plan, progress, (kind) =>
      say(`fault ${++number}, after ${figure(journal.counts.total)} operations: ${kind}`),
    ).finally(() => {
      areFaultsOver = true;
    }),
    clients.workUntil(() => areFaultsOver && progress() >= 1),
  ]);
  say('waiting for Ballast to finish what it has accepted');
  const found = await snapshot(site, domains, site.firstCursor);
  await clients.replaySome();
  const history: History = {
    ...found,
    operations: [...journal.operations],
    subscribers: await catchUp(subscribers.all, found.stored),
    faults: struck.spans,
    clockJumps: site.clockJumps,
  };
  return { struck, history };
}

/** Each is checked by itself. The first that fails is the last. */
async function runLosses(stage: Stage, count: number, findings: Findings) {
  const done = { count: 0, lost: 0, heldBack: 0, verdicts: [] as CheckResult[] };
  let kept = acknowledged(stage.journal.operations, 0, Infinity);
  stage.journal.mayHaveLosses = true;
  // A pause that had nothing to hold back shows little, so then there is another.
  const wanted = () => count + (done.heldBack === 0 && stage.parties.length > 0 ? SPARE_LOSSES : 0);
  while (done.count < wanted() && isSound(done.verdicts)) {
    say(`${LOSSY_FAILOVER}, ${++done.count} of ${count}`);
    const loss = await loseCommits(stage);
    done.verdicts = checkLoss(loss, kept, stage.domains);
    if (isSound(findings.verdicts) && !isSound(done.verdicts)) findings.history = loss;
    done.lost += countLost(loss);
    done.heldBack += countHeldBack(loss);
    kept = kept.concat(acknowledged(loss.operations, 0, loss.cutAt));
  }
  for (const { guarantee, violations } of done.verdicts) {
    findings.verdicts.push({ guarantee: `after lost commits, ${guarantee}`, violations });
  }
  return done;
}

export const isSound = (verdicts: CheckResult[]) =>
  verdicts.every(({ violations }) => violations.length === 0);

export async function run(
  site: Site,
  domains: RunningDomain[],
  options: RunOptions,
  findings: Findings,
) {
  const { seed } = options;
  await using wire = new Wire(site.instances, site.token, new Random(seed, 'wire'));
  const journal = new Journal(wire, new Random(seed, 'twins'));
  const works = domains.flatMap((domain) => domain.works);
  const parties = domains.flatMap((domain) => domain.parties ?? []);
  const clients = await prepareClients(works, journal, seed, options.clients);
  const stage = { site, domains, parties, wire, journal, clients };
  const { possible, leftOut } = chooseKinds(domains, options.kinds);
  const plan = planFaults(seed, possible, options.faults);
  say(`${plan.length} faults of ${possible.length} kinds`);
  const lossless = plan.filter((kind) => kind !== LOSSY_FAILOVER);
  findings.verdicts.push({
    guarantee: 'no internal error, and no refusal without cause',
    violations: wire.surprises,
  });

  const { struck, history } = await runFaults(stage, lossless, options.operations);
  say('checking');
  findings.history = history;
  findings.verdicts.unshift(...check(history, domains));
  const outcomes = outcomesOf(history, domains);
  const spots = [...leftOut];

  if (lossless.length < plan.length) {
    const losses = await runLosses(stage, plan.length - lossless.length, findings);
    struck.faults.add(LOSSY_FAILOVER, losses.count);
    struck.evidence.add(LOSSY_FAILOVER, losses.lost);
    outcomes.add(HELD_BACK, losses.heldBack);
    if (losses.heldBack === 0) spots.push(HELD_BACK);
  }

  spots.push(...blindSpots(history, domains, struck.evidence, wire.retries.total));
  // Some outcomes need a fault or a domain that was left out.
  const isNarrow = options.kinds !== undefined || domains.length < DOMAINS.length;
  if (isNarrow && spots.length > 0) say(`never: ${spots.join('; ')}`);
  const violations = isNarrow ? [] : spots.map((spot) => `Never: ${spot}.`);
  findings.verdicts.push({ guarantee: 'every kind of work and fault took place', violations });
  const { faults, evidence } = struck;
  const overall = new Tally();
  overall.add('requests', wire.requests);
  return { operations: journal.counts, faults, evidence, retries: wire.retries, outcomes, overall };
}

import { randomInt } from 'node:crypto';
import { InvalidArgumentError, Option, program } from 'commander';
import { addToFile, type Counts, printCounts } from './counts.ts';
import { DOMAINS } from './domains.ts';
import { figure, keepEvidence, printVerdicts, say } from './report.ts';
import { type Findings, isSound, type RunOptions, run } from './run.ts';
import { type Site, startDomains, startSite } from './site.ts';

const SEEDS = 2 ** 32;

function wholeNumber(least: number, most: number) {
  return (text: string) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

function domainsNamed(text: string) {
  const names = text.split(',');
  const chosen = DOMAINS.filter(({ name }) => names.includes(name));
  if (chosen.length === new Set(names).size) return chosen;
  throw new InvalidArgumentError(`Choose among ${DOMAINS.map(({ name }) => name).join(', ')}.`);
}

const options = program
  .name('npm run test:faults --')
  .option('--operations <count>', 'the least that clients make', wholeNumber(1, 2e6), 100_000)
  .option('--faults <count>', 'one of each kind at least', wholeNumber(1, 1e4), 100)
  .option('--clients <count>', 'how many work at once', wholeNumber(1, 1000), 32)
  .option('--seed <number>', 'of the choices', wholeNumber(0, SEEDS - 1), randomInt(SEEDS))
  .addOption(
    new Option('--domains <names>', 'only these, with commas between')
      .argParser(domainsNamed)
      .default(DOMAINS, 'all'),
  )
  .option('--kinds <pattern>', 'only the faults whose names match', (text) => new RegExp(text, 'i'))
  .addOption(
    new Option('--short', '4,000 operations, and one fault of each kind').implies({
      operations: 4000,
      faults: 1,
    }),
  )
  .option('--postgres <major>', 'takes that version from conda-forge', wholeNumber(15, 99))
  .option('--sums <file>', "adds the run's counts to those in this JSON file")
  .parse()
  .opts<RunOptions & { sums?: string }>();
const { operations, clients, seed } = options;
console.log(`Seed ${seed}: ${figure(operations)} operations, ${clients} clients`);

// Whatever ends the run, its servers are stopped: a paused one would stay for ever.
const broken = Promise.withResolvers<never>();
const breakOff = (reason: unknown) => broken.reject(reason);
broken.promise.catch(() => {});
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => breakOff(`Ended by ${signal}.`));
process.on('uncaughtException', breakOff);

const started = new AsyncDisposableStack();
let site: Site | undefined;
let counts: Counts | undefined;
const findings: Findings = { verdicts: [] };
try {
  site = await startSite(started, options, breakOff);
  say(`Node ${process.versions.node}, PostgreSQL ${site.postgresVersion} with fsync on`);
  const domains = await startDomains(site, started, options.domains);
  counts = await Promise.race([broken.promise, run(site, domains, options, findings)]);
} catch (error) {
  console.error(error);
}
const hasPassed = counts !== undefined && isSound(findings.verdicts);
const seconds = Math.round(process.uptime());
if (counts) {
  counts.overall.add(`runs on PostgreSQL ${site!.postgresVersion.split(' ')[0]}`);
  counts.overall.add(`seed ${seed}`);
  counts.overall.add('seconds', seconds);
  for (const { violations } of findings.verdicts)
    counts.overall.add('violations', violations.length);
  printCounts(counts);
}
printVerdicts(findings.verdicts);
await started.disposeAsync();
if (site && !hasPassed) keepEvidence(site.instances, findings.history);
if (counts && options.sums) addToFile(options.sums, counts);
console.log(`\n${hasPassed ? 'Passed' : 'FAILED'} in ${seconds} s, with --seed ${seed}`);
// After a failure, clients may still be retrying.
process.exit(hasPassed ? 0 : 1);

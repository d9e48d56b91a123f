import { randomInt } from 'node:crypto';
import { InvalidArgumentError, Option, program } from 'commander';
import { DOMAINS } from './domains.ts';
import type { History } from './history.ts';
import { figure, keepEvidence } from './report.ts';
import { type RunOptions, run } from './run.ts';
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
  .parse()
  .opts<RunOptions>();
const { operations, faults, clients, seed } = options;
console.log(`Seed ${seed}: ${figure(operations)} operations, ${faults} faults, ${clients} clients`);

// Whatever ends the run, its servers are stopped: a paused one would stay for ever.
const broken = Promise.withResolvers<never>();
const breakOff = (reason: unknown) => broken.reject(reason);
broken.promise.catch(() => {});
for (const signal of ['SIGINT', 'SIGTERM'])
  process.on(signal, () => breakOff(`Ended by ${signal}.`));
process.on('uncaughtException', breakOff);

const started = new AsyncDisposableStack();
let site: Site | undefined;
let outcome: { hasPassed: boolean; history?: History } = { hasPassed: false };
try {
  site = await startSite(started, options, breakOff);
  console.log(`Node ${process.versions.node}, PostgreSQL ${site.postgresVersion} with fsync on`);
  const domains = await startDomains(site, started, options.domains);
  outcome = await Promise.race([broken.promise, run(site, domains, options)]);
} catch (error) {
  console.error(error);
}
await started.disposeAsync();
if (site && !outcome.hasPassed) keepEvidence(site.instances, outcome.history);
const seconds = process.uptime().toFixed(0);
console.log(`\n${outcome.hasPassed ? 'Passed' : 'FAILED'} in ${seconds} s, with --seed ${seed}`);
// After a failure, clients may still be retrying.
process.exit(outcome.hasPassed ? 0 : 1);

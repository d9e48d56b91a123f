import type { Job, Stoppable } from '../../server/public/work.ts';
import type { Gateway } from '../gateway/index.ts';
import { Allowances } from './allowances/allowances.ts';
import { Previews } from './allowances/previews.ts';
import type { CardChanges } from './card-changes.ts';
import { Cards } from './cards.ts';
import { Carriers } from './carriers.ts';
import { foldingJob } from './counts/folding.ts';
import { historyExpiryJob } from './history/expiry.ts';
import { Polling } from './polling/polling.ts';
import { Pools } from './pools/pools.ts';
import { statusProbes } from './probes.ts';
import { Records } from './records/records.ts';
import { Reports } from './reports/reports.ts';
import type { Context } from './settings.ts';
import { Switches } from './switches/switches.ts';
import { trackTimes } from './times.ts';
import { BillingCycles } from './usage/billing.ts';
import { UsageReports } from './usage/reports.ts';
import { Reviews } from './usage/reviews.ts';
import { Usage } from './usage/usage.ts';

export class StopResume {
  readonly gateway: Gateway;
  readonly cardChanges: CardChanges;
  readonly cards: Cards;
  readonly carriers: Carriers;
  readonly records: Records;
  readonly reports: Reports;
  readonly switches: Switches;
  readonly polling: Polling;
  readonly cycles: BillingCycles;
  readonly allowances: Allowances;
  readonly pools: Pools;
  readonly previews: Previews;
  readonly usage: Usage;
  readonly usageReports: UsageReports;
  readonly reviews: Reviews;
  /** The database's time, without a query. */
  readonly now: () => Date;
  readonly #upkeep: Job[];

  constructor(context: Context) {
    this.now = () => new Date(context.clock.now());
    trackTimes(context.clock);
    this.#upkeep = [foldingJob(context), historyExpiryJob(context)];
    this.gateway = context.deps.gateway;
    this.gateway.offerProbes(statusProbes(this.gateway));
    this.cardChanges = context.events.topic('stop-resume.card', { batched: true });
    this.carriers = new Carriers(context);
    this.records = new Records(context);
    this.switches = new Switches(context, this.cardChanges, this.records, this.carriers);
    this.reports = new Reports(context, this.cardChanges, this.switches.reasons);
    this.cycles = new BillingCycles(this.gateway);
    this.allowances = new Allowances(context, this.switches.reasons, () => this.reviews.wake());
    this.pools = new Pools(this.gateway, this.allowances.ledger);
    this.previews = new Previews(this.cycles);
    this.usage = new Usage(this.cycles, this.allowances);
    this.usageReports = new UsageReports(context, this.cardChanges, this.usage);
    this.reviews = new Reviews(context, this.usage);
    this.cards = new Cards(this.gateway, this.cardChanges, this.usage);
    this.polling = new Polling(context, {
      changes: this.cardChanges,
      usage: this.usage,
      alert: context.alert,
      settings: context.settings,
    });
  }

  jobs(): Job[] {
    return [
      this.records.upkeep,
      this.reviews.job,
      ...this.#upkeep,
      ...this.allowances.jobs(),
      ...this.switches.jobs(),
    ];
  }

  work(): Stoppable[] {
    return [this.polling.start(), this.reviews.start(), ...this.switches.work()];
  }
}

import type { Job, Stoppable } from '../../server/public/work.ts';
import type { Gateway } from '../gateway/index.ts';
import type { CardChanges } from './card-changes.ts';
import { Cards } from './cards.ts';
import { Carriers } from './carriers.ts';
import { Polling } from './polling/polling.ts';
import { statusProbes } from './probes.ts';
import { Records } from './records/records.ts';
import { Reports } from './reports/reports.ts';
import type { Context } from './settings.ts';
import { Switches } from './switches/switches.ts';
import { trackTimes } from './times.ts';

export class StopResume {
  readonly gateway: Gateway;
  readonly cardChanges: CardChanges;
  readonly cards: Cards;
  readonly carriers: Carriers;
  readonly records: Records;
  readonly reports: Reports;
  readonly switches: Switches;
  readonly polling: Polling;

  constructor(context: Context) {
    trackTimes(context.clock);
    this.gateway = context.deps.gateway;
    this.gateway.offerProbes(statusProbes(this.gateway));
    this.cardChanges = context.events.topic('stop-resume.card');
    this.cards = new Cards(this.gateway, this.cardChanges);
    this.carriers = new Carriers(context);
    this.polling = new Polling(context, this.cardChanges);
    this.records = new Records(context);
    this.reports = new Reports(context, this.cardChanges);
    this.switches = new Switches(context, this.cardChanges, this.records, this.carriers);
  }

  jobs(): Job[] {
    return [this.records.upkeep, ...this.switches.jobs()];
  }

  work(): Stoppable[] {
    return [this.polling.start(), ...this.switches.work()];
  }
}

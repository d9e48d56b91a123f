import { migrations } from '../../migrations/stop-resume/index.ts';
import { defineModule } from '../../server/index.ts';
import { stopAll } from '../../server/public/work.ts';
import { errorClassification } from '../error-classification/index.ts';
import { gateway } from '../gateway/index.ts';
import { UntoldCrossing } from './allowances/entity.ts';
import { BulkBacklog, BulkSkip, BulkTarget } from './bulks/entities.ts';
import { configSections } from './configuration.ts';
import { CountDelta, CountTotal } from './counts/entities.ts';
import { BulkSwitch, Card, CarrierRule, SwitchRequest, UntoldFailure } from './entities.ts';
import { fileCommands } from './files/kinds.ts';
import { fileRoutes } from './files/routes.ts';
import { HistoryEntry } from './history/entity.ts';
import { PollingRule } from './polling/entities.ts';
import { Pool } from './pools/entity.ts';
import { publicEvents } from './public-events.ts';
import { SwitchRecord } from './records/entity.ts';
import { SwitchReport } from './reports/entity.ts';
import { addAllowanceSchema } from './schema/allowances.ts';
import { addBulkSchema } from './schema/bulks.ts';
import { addCardSchema } from './schema/cards.ts';
import { addCarrierSchema } from './schema/carriers.ts';
import { addCountSchema } from './schema/counts.ts';
import { addHistorySchema } from './schema/history.ts';
import { addPollingSchema } from './schema/polling.ts';
import { addPoolSchema } from './schema/pools.ts';
import { addReasonSchema } from './schema/reasons.ts';
import { addRecordSchema } from './schema/records.ts';
import { addReportSchema } from './schema/reports.ts';
import { addSwitchSchema } from './schema/switches.ts';
import { addStopResumeTypes } from './schema/types.ts';
import { addUsageSchema } from './schema/usage.ts';
import { addUsageReportSchema } from './schema/usage-reports.ts';
import { StopResume } from './service.ts';
import { settings } from './settings.ts';
import { timelineOf } from './timeline.ts';
import { UsageCycle, UsageDay } from './usage/entities.ts';

export type { Card, SwitchRequest };

/** The module that stops and resumes SIM cards through their carriers. */
export const stopResume = defineModule({
  name: 'stop-resume',
  requires: { gateway, errorClassification },
  pages: import.meta.resolve('#console/stop-resume'),
  entities: [
    Card,
    SwitchRequest,
    BulkSwitch,
    BulkBacklog,
    BulkTarget,
    BulkSkip,
    SwitchRecord,
    SwitchReport,
    HistoryEntry,
    CountDelta,
    CountTotal,
    CarrierRule,
    PollingRule,
    UntoldFailure,
    Pool,
    UntoldCrossing,
    UsageDay,
    UsageCycle,
  ],
  migrations,
  settings,
  create: (context) => new StopResume(context),
  expose: () => ({}),
  schema(kit) {
    const types = addStopResumeTypes(kit, { ...kit.refs.gateway, ...kit.refs.errorClassification });
    addCarrierSchema(kit, types);
    const cardTypes = addCardSchema(kit, types);
    addPoolSchema(kit, types);
    addAllowanceSchema(kit, cardTypes);
    addCountSchema(kit, types);
    const Reason = addReasonSchema(kit, types);
    const RecordType = addRecordSchema(kit, types);
    addReportSchema(kit, types, RecordType);
    const switchTypes = addSwitchSchema(kit, types);
    addBulkSchema(kit, { ...types, ...switchTypes, ...cardTypes });
    addHistorySchema(kit, { ...types, ...switchTypes, Reason });
    addPollingSchema(kit, types);
    addUsageSchema(kit, types);
    addUsageReportSchema(kit, types);
    return { Card: types.Card, SwitchRequest: switchTypes.Request };
  },
  routes: fileRoutes,
  configuration: configSections,
  commands: fileCommands,
  publicEvents,
  timeline: (service) => timelineOf(service.gateway),
  jobs: (service) => service.jobs(),
  start: (service) => service.records.start(),
  work(service) {
    const loops = service.work();
    return { stop: () => stopAll(loops) };
  },
});

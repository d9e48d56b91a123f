import { migrations } from '../../migrations/platform/index.ts';
import { type LimitSettings, limitSettings } from '../api/operations/limit-settings.ts';
import type { OidcConfig } from '../config/oidc.ts';
import type { RuleChains } from '../core/chains.ts';
import { ClockState } from '../database/clock-entity.ts';
import { FinishedImport, StagedChunk } from '../files/entities.ts';
import { ApiKeys } from '../services/access/api-keys.ts';
import type { Authenticator } from '../services/access/authenticator.ts';
import { ApiKey, ReplacedToken } from '../services/access/entities.ts';
import { type AccessSettings, accessSettings } from '../services/access/settings.ts';
import type { Alerts } from '../services/alerts/alerts.ts';
import { AuditEvent } from '../services/audit/entities.ts';
import type { Configuration } from '../services/configuration/configuration.ts';
import { keptSecondsOf } from '../services/consumers/absence.ts';
import type { Consumers } from '../services/consumers/consumers.ts';
import { EventConsumer } from '../services/consumers/entities.ts';
import { EventFeed, PendingEvent, SequencedEvent } from '../services/events/entities.ts';
import type { Events } from '../services/events/events.ts';
import type { PublicEvents } from '../services/events/public-events.ts';
import { eventSettings, retentionJob } from '../services/events/retention.ts';
import { Instance, Timeline } from '../services/failover/entities.ts';
import { InheritedJob, JobAlert, JobSchedule, JobSchema } from '../services/jobs/entities.ts';
import type { Job } from '../services/jobs/job.ts';
import type { Jobs } from '../services/jobs/jobs.ts';
import { type JobSettings, jobSettings } from '../services/jobs/settings.ts';
import { MirrorChange } from '../services/mirrors/entities.ts';
import { OutsideCallState } from '../services/outside-calls/entities.ts';
import type { OutsideCalls } from '../services/outside-calls/outside-calls.ts';
import { StoredSetting } from '../services/settings/entities.ts';
import type { Settings } from '../services/settings/settings.ts';
import { DataKey } from '../services/vault/entities.ts';
import { addApiKeySchema } from './api-key-schema.ts';
import { addAuditSchema } from './audit-schema.ts';
import { authConfigRoute } from './auth-config-route.ts';
import { addCallerSchema } from './caller-schema.ts';
import { addChainSchema } from './chain-schema.ts';
import { configurationRoutes } from './configuration-routes.ts';
import { examineConsumers } from './consumer-findings.ts';
import { addConsumerSchema } from './consumer-schema.ts';
import { addEventSchema } from './event-schema.ts';
import type { Finding } from './finding.ts';
import { addJobSchema } from './job-schema.ts';
import { defineModule, type Module } from './module.ts';
import { addOutsideCallSchema } from './outside-call-schema.ts';
import { addPublicEventSchema } from './public-event-schema.ts';
import { addSettingSchema } from './setting-schema.ts';
import { platformTimeline } from './timeline/platform-source.ts';
import { addTimelineSchema } from './timeline/schema.ts';
import type { Timelines } from './timeline/timelines.ts';

interface HostParts {
  settings: Settings;
  authenticator: Authenticator;
  alerts: Alerts;
  events: Events;
  publicEvents: PublicEvents;
  consumers: Consumers;
  chains: RuleChains;
  timelines: Timelines;
  jobs: Jobs;
  outsideCalls: OutsideCalls;
  /** Set only after this module has been made, as it is one of them. */
  modules: readonly Module[];
  /** Set later too. */
  configuration: Configuration;
}

interface PlatformService {
  limits: LimitSettings;
  accessSettings: AccessSettings;
  jobSettings: JobSettings;
  jobs: Job[];
  examine(): Promise<Finding[]>;
}

/** The host's own tables, settings and fields, declared as any module's are. It is always on. */
export function platformModule(
  host: HostParts,
  oidc: OidcConfig | undefined,
): Module<PlatformService> {
  const modulesOn = (): string[] => host.modules.map(({ name }) => name);
  return defineModule({
    name: 'platform',
    entities: [
      ApiKey,
      ReplacedToken,
      AuditEvent,
      ClockState,
      StoredSetting,
      PendingEvent,
      SequencedEvent,
      EventFeed,
      EventConsumer,
      DataKey,
      FinishedImport,
      StagedChunk,
      OutsideCallState,
      JobSchema,
      InheritedJob,
      JobSchedule,
      JobAlert,
      MirrorChange,
      Timeline,
      Instance,
    ],
    migrations,
    settings: { ...limitSettings, ...accessSettings, ...eventSettings, ...jobSettings },
    create: ({ settings, database }) => ({
      limits: settings,
      accessSettings: settings,
      jobSettings: settings,
      jobs: [retentionJob({ database, alerts: host.alerts }, settings)],
      examine: () =>
        examineConsumers(database.fork(), {
          isDeclared: (name) => host.consumers.isDeclared(name),
          keptSeconds: keptSecondsOf(settings),
        }),
    }),
    schema({ builder, platform }) {
      addSettingSchema(builder, platform, host.settings);
      const RoleType = addCallerSchema(builder, platform, modulesOn);
      addApiKeySchema(builder, platform, RoleType, new ApiKeys(host.authenticator, modulesOn));
      addAuditSchema(builder, platform);
      addTimelineSchema(builder, platform, host.timelines);
      addEventSchema(builder, host.events);
      addPublicEventSchema(builder, host);
      addConsumerSchema(builder, platform, host.consumers);
      addJobSchema(builder, platform, host.jobs);
      addChainSchema(builder, host.chains);
      addOutsideCallSchema(builder, platform, host.outsideCalls);
    },
    jobs: (service) => service.jobs,
    timeline: () => platformTimeline(host.jobs),
    examine: (service, { hasDatabase }) => (hasDatabase ? service.examine() : []),
    routes: () => [authConfigRoute(oidc), ...configurationRoutes(() => host.configuration)],
    upkeep: () => host.authenticator.lastUse.start(),
  });
}

import { migrations } from '../../migrations/platform/index.ts';
import { ApiKeys } from '../access/api-keys.ts';
import type { Authenticator } from '../access/authenticator.ts';
import { ApiKey } from '../access/entities.ts';
import { addApiKeySchema } from '../access/schema.ts';
import { AuditEvent } from '../audit/entities.ts';
import { addAuditSchema } from '../audit/schema.ts';
import type { RuleChains } from '../chains/chain.ts';
import { addChainSchema } from '../chains/schema.ts';
import { EventFeed, PendingEvent, SequencedEvent } from '../events/entities.ts';
import type { Events } from '../events/events.ts';
import { eventSettings, retentionJob } from '../events/retention.ts';
import { addEventSchema } from '../events/schema.ts';
import type { Job } from '../jobs/job.ts';
import { type JobSettings, jobSettings } from '../jobs/settings.ts';
import { type LimitSettings, limitSettings } from '../operations/limit-settings.ts';
import { StoredSetting } from '../settings/entities.ts';
import { addSettingSchema } from '../settings/schema.ts';
import type { Settings } from '../settings/settings.ts';
import { DataKey } from '../vault/entities.ts';
import { defineModule, type Module } from './module.ts';

interface HostParts {
  settings: Settings;
  authenticator: Authenticator;
  events: Events;
  chains: RuleChains;
}

interface PlatformService {
  limits: LimitSettings;
  jobSettings: JobSettings;
  jobs: Job[];
}

/** The host's own tables, settings and fields, declared as any module's are. It is always on. */
export function platformModule(host: HostParts): Module<PlatformService> {
  return defineModule({
    name: 'platform',
    entities: [ApiKey, AuditEvent, StoredSetting, PendingEvent, SequencedEvent, EventFeed, DataKey],
    migrations,
    settings: { ...limitSettings, ...eventSettings, ...jobSettings },
    create: ({ settings, database }) => ({
      limits: settings,
      jobSettings: settings,
      jobs: [retentionJob(database, settings)],
    }),
    schema({ builder, platform }) {
      addSettingSchema(builder, platform, host.settings);
      addApiKeySchema(builder, platform, new ApiKeys(host.authenticator));
      addAuditSchema(builder, platform);
      addEventSchema(builder, host.events);
      addChainSchema(builder, host.chains);
    },
    jobs: (service) => service.jobs,
  });
}

import { migrations } from '../../migrations/platform/index.ts';
import { ApiKeys } from '../access/api-keys.ts';
import type { Authenticator } from '../access/authenticator.ts';
import { ApiKey } from '../access/entities.ts';
import { addApiKeySchema } from '../access/schema.ts';
import { AuditEvent } from '../audit/entities.ts';
import { addAuditSchema } from '../audit/schema.ts';
import { type LimitSettings, limitSettings } from '../operations/limit-settings.ts';
import { StoredSetting } from '../settings/entities.ts';
import { addSettingSchema } from '../settings/schema.ts';
import type { Settings } from '../settings/settings.ts';
import { defineModule, type Module } from './module.ts';

/** The host's own tables, settings and fields, declared as any module's are. It is always on. */
export function platformModule(
  settings: Settings,
  authenticator: Authenticator,
): Module<LimitSettings> {
  return defineModule({
    name: 'platform',
    entities: [ApiKey, AuditEvent, StoredSetting],
    migrations,
    settings: limitSettings,
    create: (context) => context.settings,
    schema({ builder, platform }) {
      addSettingSchema(builder, platform, settings);
      addApiKeySchema(builder, platform, new ApiKeys(authenticator));
      addAuditSchema(builder, platform);
    },
  });
}

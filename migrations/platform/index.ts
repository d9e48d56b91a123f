import type { Migration } from '../../server/database/migrator.ts';
import { keysSettingsAndAudit } from './0001-keys-settings-and-audit.ts';
import { eventsAndDataKey } from './0002-events-and-data-key.ts';
import { imports } from './0003-imports.ts';

export const migrations: Migration[] = [keysSettingsAndAudit, eventsAndDataKey, imports];

import type { Migration } from '../../server/database/migrator.ts';
import { keysSettingsAndAudit } from './0001-keys-settings-and-audit.ts';

export const migrations: Migration[] = [keysSettingsAndAudit];

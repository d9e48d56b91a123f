import type { Migration } from '../../server/database/migrator.ts';
import { keysSettingsAndAudit } from './0001-keys-settings-and-audit.ts';
import { eventsAndDataKey } from './0002-events-and-data-key.ts';
import { imports } from './0003-imports.ts';
import { outsideCalls } from './0004-outside-calls.ts';
import { ownJobSchema } from './0005-own-job-schema.ts';
import { mirrorsAndInstances } from './0006-mirrors-and-instances.ts';
import { clock } from './0007-clock.ts';
import { consumersAndSchedules } from './0008-consumers-and-schedules.ts';
import { auditByTargetAndActor } from './0009-audit-by-target-and-actor.ts';
import { forwarders } from './0010-forwarders.ts';
import { forwarderBatches } from './0011-forwarder-batches.ts';

export const migrations: Migration[] = [
  keysSettingsAndAudit,
  eventsAndDataKey,
  imports,
  outsideCalls,
  ownJobSchema,
  mirrorsAndInstances,
  clock,
  consumersAndSchedules,
  auditByTargetAndActor,
  forwarders,
  forwarderBatches,
];

import type { Migration } from '../../server/index.ts';
import { outboxAndChannels } from './0001-outbox-and-channels.ts';
import { receiverOfDoubt } from './0002-receiver-of-doubt.ts';
import { traceparent } from './0003-traceparent.ts';
import { bulkActionsAndHealth } from './0004-bulk-actions-and-health.ts';
import { indexExecutions } from './0005-index-executions.ts';
import { routesSummariesAndSilences } from './0006-routes-summaries-and-silences.ts';
import { indexTurnsAndSummaries } from './0007-index-turns-and-summaries.ts';
import { toldOfUndelivered } from './0008-told-of-undelivered.ts';
import { indexUntold } from './0009-index-untold.ts';

export const migrations: Migration[] = [
  outboxAndChannels,
  receiverOfDoubt,
  traceparent,
  bulkActionsAndHealth,
  indexExecutions,
  routesSummariesAndSilences,
  indexTurnsAndSummaries,
  toldOfUndelivered,
  indexUntold,
];

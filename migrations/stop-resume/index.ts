import type { Migration } from '../../server/index.ts';
import { cardsAndSwitches } from './0001-cards-and-switches.ts';
import { records } from './0002-records.ts';
import { polling } from './0003-polling.ts';
import { reports } from './0004-reports.ts';
import { leaseTokens } from './0005-lease-tokens.ts';
import { traceparent } from './0006-traceparent.ts';
import { searchIndexes } from './0007-search-indexes.ts';
import { suffixStatistics } from './0008-suffix-statistics.ts';
import { cardValues } from './0009-card-values.ts';
import { resends } from './0010-resends.ts';
import { indexCardValues } from './0011-index-card-values.ts';
import { fleet } from './0012-fleet.ts';
import { stopReasons } from './0013-stop-reasons.ts';
import { history } from './0014-history.ts';
import { usage } from './0015-usage.ts';
import { allowances } from './0016-allowances.ts';
import { bulkFilters } from './0017-bulk-filters.ts';
import { recordTenants } from './0018-record-tenants.ts';
import { indexFleet } from './0020-index-fleet.ts';
import { requestIdsByTenant } from './0021-request-ids-by-tenant.ts';

export const migrations: Migration[] = [
  cardsAndSwitches,
  records,
  polling,
  reports,
  leaseTokens,
  traceparent,
  searchIndexes,
  suffixStatistics,
  cardValues,
  resends,
  indexCardValues,
  fleet,
  stopReasons,
  history,
  usage,
  allowances,
  bulkFilters,
  recordTenants,
  indexFleet,
  requestIdsByTenant,
];

import {
  type Caller,
  type EntityManager,
  oneLine,
  PLATFORM_TENANT,
  parse,
  query,
  ValidationError,
  z,
} from '../../../server/index.ts';
import type { Destinations } from '../destinations.ts';
import { Channel } from '../entities.ts';
import {
  DEFAULT_SEVERITY,
  type Matcher,
  type ReportFacts,
  SEVERITIES,
  unmetConditions,
} from '../matcher.ts';
import { namedChannel } from '../naming.ts';
import { FAILURE_REASONS } from '../reasons.ts';
import { UnusableChannel } from '../relay-file.ts';
import type { Settings } from '../settings.ts';
import { type Hold, readHoldRule } from '../silences/active.ts';
import {
  channelsOf,
  type Delivery,
  type Escalation,
  type Plan,
  planNamed,
  type Route,
} from './plan.ts';
import type { Router } from './router.ts';

const sampleReport = z.object({
  tenantId: oneLine(),
  severity: z.enum(SEVERITIES).nullish(),
  reason: z.enum(FAILURE_REASONS).nullish(),
  origin: z.string().nullish(),
  channel: oneLine().nullish(),
});
type Sample = z.input<typeof sampleReport>;

export type Condition = keyof Matcher | 'enabled';

export type UnmatchedRoute = Pick<Route, 'id' | 'name'> & { unmet: Condition[] };

export interface PreviewedDelivery extends Delivery {
  hold: Hold | undefined;
  /** Why it would be paused unsent. */
  problem: string | undefined;
}

export interface Preview {
  deliveries: PreviewedDelivery[];
  escalation: Escalation[];
  unmatchedRoutes: UnmatchedRoute[];
}

interface Services {
  settings: Settings;
  router: Router;
  destinations: Destinations;
}

// $2: the tenants of a limited key, which is shown no route that applies only to others.
const EVERY_ROUTE = `
  select id, name, enabled, severities, reasons, origins,
    case when tenant_ids ? $1 then jsonb_build_array($1::text)
         when tenant_ids is not null then '[]' end as "tenantIds"
  from notifications_route
  where $2::text[] is null or tenant_ids is null or tenant_ids ?| $2 order by name`;

/** Refuses a sample that no real report could be like. */
function factsOf({ tenantId, severity, reason, origin: given, channel }: Sample): ReportFacts {
  const possible = tenantId === PLATFORM_TENANT ? ['ALERT'] : ['FAILURE', 'MESSAGE'];
  const origin = given ?? possible[0] ?? '';
  if (!possible.includes(origin)) {
    const advice = 'must be ALERT for the tenant _platform, and FAILURE or MESSAGE for any other';
    throw ValidationError.at('origin', advice);
  }
  if (reason && origin !== 'FAILURE')
    throw ValidationError.at('reason', 'must be left out: only failures have a reason');
  if (channel && origin === 'ALERT')
    throw ValidationError.at('channel', 'must be left out: an alert names no channel');
  return { tenantId, severity: severity ?? DEFAULT_SEVERITY, reason, origin };
}

async function readUnmatched(
  em: EntityManager,
  { tenantIds }: Caller,
  report: ReportFacts,
): Promise<UnmatchedRoute[]> {
  type Row = Matcher & { id: string; name: string; enabled: boolean };
  const routes = await query<Row>(em, EVERY_ROUTE, [report.tenantId, tenantIds]);
  return routes.flatMap(({ id, name, enabled, ...matcher }) => {
    const unmet: Condition[] = unmetConditions(matcher, report);
    if (!enabled) unmet.push('enabled');
    return unmet.length > 0 ? { id, name, unmet } : [];
  });
}

/** Where a report like this would go now, by the very rules that real ones take. It writes nothing. */
export async function previewReport(
  { settings, router, destinations }: Services,
  em: EntityManager,
  caller: Caller,
  input: Sample,
): Promise<Preview> {
  const sample = parse(sampleReport, input);
  const report = factsOf(sample);
  const tenantIds = [report.tenantId];
  const named = await namedChannel(em, settings, caller, { channel: sample.channel, tenantIds });
  let plan: Plan;
  if (named) plan = planNamed(named);
  else if (report.origin === 'ALERT') plan = await router.planAlert(em, report);
  else plan = (await router.readPlanner(em, tenantIds))(report);

  const holdOf = await readHoldRule({ query: (sql, values) => query(em, sql, values) }, [report]);
  const channels = await em.find(Channel, { name: channelsOf(plan) });
  const byName = new Map(channels.map((channel) => [channel.name, channel]));
  const deliveries = plan.deliveries.map(async (delivery) => {
    const destination = await destinations.of(byName.get(delivery.channel) ?? null);
    const problem = destination instanceof UnusableChannel ? destination.message : undefined;
    return { ...delivery, problem, hold: holdOf({ ...report, channel: delivery.channel }) };
  });
  return {
    deliveries: await Promise.all(deliveries),
    escalation: plan.escalation,
    unmatchedRoutes: named ? [] : await readUnmatched(em, caller, report),
  };
}

import { type EntityManager, PLATFORM_TENANT, query } from '../../../server/index.ts';
import type { Destinations } from '../destinations.ts';
import { Channel } from '../entities.ts';
import { sendsSummaries } from '../kinds/kind.ts';
import type { ReportFacts, Severity } from '../matcher.ts';
import { UnusableChannel } from '../relay-file.ts';
import type { Settings } from '../settings.ts';
import { type Plan, planAlert, planReport, type Route, type Routing } from './plan.ts';

// Of a route's tenants, only those that were asked for are read.
const ROUTES_OF_TENANTS = `
  select id, name, severities, reasons, origins, channels, escalation,
    gather_seconds as "gatherSeconds",
    (select jsonb_agg(one) from unnest($1::text[]) as one where tenant_ids ? one) as "tenantIds"
  from notifications_route where enabled and (tenant_ids is null or tenant_ids ?| $1::text[])
  order by name`;

export interface AlertSample {
  severity: Severity;
  /** The channel that it tells of, and so never uses. */
  about?: string;
}

/** Plans by the stored routes. They are read each time, so a change holds on every instance at once. */
export class Router {
  readonly #settings: Settings;
  readonly #destinations: Destinations;

  constructor(settings: Settings, destinations: Destinations) {
    this.#settings = settings;
    this.#destinations = destinations;
  }

  /** Gives the planner for reports of these tenants. Alike reports share one plan. */
  async readPlanner(
    em: EntityManager,
    tenantIds: string[],
  ): Promise<(report: ReportFacts) => Plan> {
    const routes = await this.#routesOf(em, [...new Set(tenantIds)]);
    const gathering = routes.flatMap((route) => (route.gatherSeconds ? route.channels : []));
    const routing = this.#routing(routes, await this.#channels(em, gathering));
    const plans = new Map<string, Plan>();
    return (report) => {
      const { tenantId, severity, reason, origin } = report;
      const key = `${severity} ${reason} ${origin} ${tenantId}`;
      const plan = plans.get(key) ?? planReport(report, routing);
      plans.set(key, plan);
      return plan;
    };
  }

  async planAlert(em: EntityManager, { severity, about }: AlertSample): Promise<Plan> {
    const { alertChannel } = this.#settings;
    const routes = await this.#routesOf(em, [PLATFORM_TENANT]);
    const routed = routes.flatMap((route) => route.channels);
    const channels = await this.#channels(em, alertChannel ? [alertChannel, ...routed] : routed);
    const working = new Set<string>();
    for (const channel of channels.values()) {
      const isUsable = !((await this.#destinations.of(channel)) instanceof UnusableChannel);
      if (isUsable && !channel.isBroken) working.add(channel.name);
    }
    const isBroken = (name: string): boolean => !working.has(name);
    const routing = { ...this.#routing(routes, channels), alertChannel, isBroken };
    return planAlert({ tenantId: PLATFORM_TENANT, origin: 'ALERT', severity }, routing, about);
  }

  async #routesOf(em: EntityManager, tenantIds: string[]): Promise<Route[]> {
    return tenantIds.length > 0 ? query<Route>(em, ROUTES_OF_TENANTS, [tenantIds]) : [];
  }

  async #channels(em: EntityManager, names: string[]): Promise<Map<string, Channel>> {
    if (names.length === 0) return new Map();
    const name = [...new Set(names)];
    const channels = await em.find(Channel, { name }, { disableIdentityMap: true });
    return new Map(channels.map((channel) => [channel.name, channel]));
  }

  #routing(routes: Route[], channels: Map<string, Channel>): Routing {
    return {
      routes,
      defaultChannel: this.#settings.defaultChannel,
      sendsSummaries: (name) => {
        const channel = channels.get(name);
        return channel
          ? sendsSummaries(channel, this.#destinations.kinds.find(channel.kind))
          : false;
      },
    };
  }
}

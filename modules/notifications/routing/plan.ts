import { matches, type ReportFacts } from '../matcher.ts';
import type { NotificationRoute } from './entities.ts';

export type Route = Omit<NotificationRoute, 'enabled' | 'createdAt'>;

/** Why a channel gets a report. */
export type ChannelSource = 'NAMED' | 'ROUTE' | 'ALERT_CHANNEL' | 'DEFAULT';

export interface Delivery {
  channel: string;
  source: ChannelSource;
  /** The matching routes that name the channel. */
  routes: Route[];
  gather?: { routeId: string; seconds: number };
}

export interface Escalation {
  channel: string;
  afterSeconds: number;
  /** The matching routes that have this very step. */
  routes: Route[];
}

/** Where one report goes. It has each channel once. */
export interface Plan {
  deliveries: Delivery[];
  /** Earliest first. */
  escalation: Escalation[];
}

/** What a plan depends on, besides the report. */
export interface Routing {
  /** Those that are on. */
  routes: Route[];
  defaultChannel: string;
  sendsSummaries(channel: string): boolean;
}

export interface AlertRouting extends Routing {
  /** Empty if none is set. */
  alertChannel: string;
  isBroken: (channel: string) => boolean;
}

function direct(channel: string, source: ChannelSource): Delivery {
  return { channel, source, routes: [] };
}

/** The shortest wait wins, and a route that does not gather waits for nothing. */
function gatherOf(routes: Route[]): Delivery['gather'] {
  const { id, gatherSeconds } = routes.reduce((shortest, route) =>
    (route.gatherSeconds ?? 0) < (shortest.gatherSeconds ?? 0) ? route : shortest,
  );
  return gatherSeconds ? { routeId: id, seconds: gatherSeconds } : undefined;
}

function deliveriesOf(matching: Route[], report: ReportFacts, routing: Routing): Delivery[] {
  const choosers = new Map<string, Route[]>();
  for (const route of matching) {
    for (const channel of route.channels) {
      if (!choosers.get(channel)?.push(route)) choosers.set(channel, [route]);
    }
  }
  return Array.from(choosers, ([channel, routes]) => {
    const mayGather = report.severity !== 'CRITICAL' && routing.sendsSummaries(channel);
    return { channel, source: 'ROUTE', routes, gather: mayGather ? gatherOf(routes) : undefined };
  });
}

/** Each channel at its earliest step, but none of those that are left out. */
function escalationOf(matching: Route[], leftOut: (string | undefined)[]): Escalation[] {
  const isLeftOut = new Set(leftOut);
  const earliest = new Map<string, Escalation>();
  for (const route of matching) {
    for (const { afterSeconds, channels } of route.escalation) {
      for (const channel of channels.filter((one) => !isLeftOut.has(one))) {
        const known = earliest.get(channel);
        if (!known || afterSeconds < known.afterSeconds)
          earliest.set(channel, { channel, afterSeconds, routes: [route] });
        else if (afterSeconds === known.afterSeconds && known.routes.at(-1) !== route)
          known.routes.push(route);
      }
    }
  }
  return [...earliest.values()].sort((a, b) => a.afterSeconds - b.afterSeconds);
}

export function channelsOf({ deliveries }: Pick<Plan, 'deliveries'>): string[] {
  return deliveries.map(({ channel }) => channel);
}

/** A report that names its channel takes no route. */
export function planNamed(channel: string): Plan {
  return { deliveries: [direct(channel, 'NAMED')], escalation: [] };
}

export function planReport(report: ReportFacts, routing: Routing): Plan {
  const matching = routing.routes.filter((route) => matches(route, report));
  const deliveries = deliveriesOf(matching, report, routing);
  if (deliveries.length === 0) deliveries.push(direct(routing.defaultChannel, 'DEFAULT'));
  return { deliveries, escalation: escalationOf(matching, channelsOf({ deliveries })) };
}

/** `about`: the channel that the alert tells of, which it never uses. That may leave it none. */
export function planAlert(alert: ReportFacts, routing: AlertRouting, about?: string): Plan {
  const { alertChannel, defaultChannel } = routing;
  const matching = routing.routes.filter((route) => matches(route, alert));
  const routed = deliveriesOf(matching, alert, routing);
  const routes = routed.find(({ channel }) => channel === alertChannel)?.routes ?? [];
  const deliveries = [
    ...(alertChannel ? [{ ...direct(alertChannel, 'ALERT_CHANNEL'), routes }] : []),
    ...routed.filter(({ channel }) => channel !== alertChannel),
  ].filter(({ channel }) => channel !== about);
  const chosen = channelsOf({ deliveries });
  if (chosen.every(routing.isBroken) && ![...chosen, about].includes(defaultChannel))
    deliveries.push(direct(defaultChannel, 'DEFAULT'));
  if (deliveries.length === 0) return { deliveries, escalation: [] };
  return { deliveries, escalation: escalationOf(matching, [...channelsOf({ deliveries }), about]) };
}

import {
  audit,
  type Caller,
  ConflictError,
  isUuid,
  NotFoundError,
  parse,
  spellingsOf,
  type Transaction,
  ValidationError,
} from '../../../server/index.ts';
import { FOR_UPDATE, isUniqueViolation, omitNullish } from '../../../server/public/database.ts';
import { NotificationRoute } from './entities.ts';
import { MAX_ROUTES, type RouteFields, routeFields } from './input.ts';

export type RouteChange = { [Field in keyof RouteFields]?: RouteFields[Field] | null };

const DEFAULTS = {
  enabled: true,
  tenantIds: null,
  severities: null,
  reasons: null,
  origins: null,
  gatherSeconds: null,
  escalation: [],
};

// A retirement waits for whoever has read the channels, and then finds this route.
const USABLE_CHANNELS = `
  select name from notifications_channel
  where name = any($1::text[]) and retired_at is null`;

export function fieldsOf(route: NotificationRoute): RouteFields {
  const { name, enabled, channels, gatherSeconds = null, escalation } = route;
  const { tenantIds = null, severities = null, reasons = null, origins = null } = route;
  return {
    name,
    enabled,
    tenantIds,
    severities,
    reasons,
    origins,
    channels,
    gatherSeconds,
    escalation,
  };
}

/** Gives the channels their stored names, and refuses any that is missing or retired. */
async function withChannels(transaction: Transaction, route: RouteFields): Promise<RouteFields> {
  const given = [route, ...route.escalation].flatMap(({ channels }) => channels);
  const rows = await transaction.query<{ name: string }>(USABLE_CHANNELS, [
    given.flatMap(spellingsOf),
  ]);
  const usable = new Set(rows.map(({ name }) => name));
  const issues: { path: string[]; message: string }[] = [];
  const stored = (names: string[], ...at: string[]): string[] => {
    const found = names.map((name, index) => {
      const known = spellingsOf(name).find((one) => usable.has(one));
      const message = `must name channels that exist and are not retired, unlike ${name}`;
      if (!known) issues.push({ path: [...at, 'channels', String(index)], message });
      return known ?? name;
    });
    return [...new Set(found)];
  };
  const channels = stored(route.channels);
  const escalation = route.escalation.map(({ afterSeconds, channels: names }, index) => ({
    afterSeconds,
    channels: stored(names, 'escalation', String(index)),
  }));
  if (issues.length > 0) throw new ValidationError(issues);
  escalation.sort((a, b) => a.afterSeconds - b.afterSeconds);
  return { ...route, channels, escalation };
}

async function lock({ em }: Transaction, id: string): Promise<NotificationRoute> {
  const route = isUuid(id) && (await em.findOne(NotificationRoute, id, FOR_UPDATE));
  if (!route) throw new NotFoundError('There is no route with that id.');
  return route;
}

async function save({ em }: Transaction): Promise<void> {
  await em.flush().catch((error: unknown) => {
    if (!isUniqueViolation(error)) throw error;
    throw new ConflictError('There is a route with this name: choose another.');
  });
}

export async function createRoute(
  transaction: Transaction,
  caller: Caller,
  input: RouteChange,
): Promise<NotificationRoute> {
  const chosen = parse(routeFields, { ...DEFAULTS, ...omitNullish(input) });
  // Creations take turns, so that two cannot both take the last place.
  await transaction.query(`select pg_advisory_xact_lock(hashtext('notifications_route'))`);
  const fields = await withChannels(transaction, chosen);
  if ((await transaction.em.count(NotificationRoute)) >= MAX_ROUTES) {
    throw new ConflictError(
      `There are ${MAX_ROUTES} routes, which is the limit: delete one, or give one more tenants.`,
    );
  }
  const route = transaction.em.create(NotificationRoute, fields);
  await save(transaction);
  const change = { target: route.id, before: null, after: fieldsOf(route) };
  await audit(transaction, caller, { action: 'notificationRouteCreate', ...change });
  return route;
}

/** What is left out stays, and null restores a field's default. */
export async function updateRoute(
  transaction: Transaction,
  caller: Caller,
  { id, enabled, ...input }: RouteChange & { id: string },
): Promise<NotificationRoute> {
  const route = await lock(transaction, id);
  const before = fieldsOf(route);
  const cleared = Object.entries(DEFAULTS).filter(
    ([field]) => input[field as keyof typeof input] === null,
  );
  const changes = { ...Object.fromEntries(cleared), ...omitNullish({ ...input, enabled }) };
  const chosen = parse(routeFields, { ...before, ...changes });
  Object.assign(route, await withChannels(transaction, chosen));
  await save(transaction);
  const change = { target: route.id, before, after: fieldsOf(route) };
  await audit(transaction, caller, { action: 'notificationRouteUpdate', ...change });
  return route;
}

export async function deleteRoute(
  transaction: Transaction,
  caller: Caller,
  id: string,
): Promise<NotificationRoute> {
  const route = await lock(transaction, id);
  await transaction.em.remove(route).flush();
  const change = { target: route.id, before: fieldsOf(route), after: null };
  await audit(transaction, caller, { action: 'notificationRouteDelete', ...change });
  return route;
}

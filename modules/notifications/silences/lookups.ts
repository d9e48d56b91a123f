import {
  type Caller,
  type EntityManager,
  PLATFORM_TENANT,
  query,
  spellingsOf,
  visibleTenants,
} from '../../../server/index.ts';
import {
  type BatchLoader,
  databaseNow,
  type Filter,
  type FilterQuery,
  findPage,
  omitNullish,
  type Page,
  type PageRequest,
  raw,
  sortKey,
  uuidFilter,
} from '../../../server/public/database.ts';
import type { Notification } from '../entities.ts';
import { Silence } from './entities.ts';
import { type SilenceState, stateAt } from './schedule.ts';

export type SilenceFilter = Filter<{
  id: string;
  states: SilenceState[];
  tenantId: string;
  channel: string;
  recurs: boolean;
}>;

/** A silence, and the database's time when it was read. */
export interface SilenceView extends Silence {
  at: number;
  /** It covers tenants beyond the caller's, which are left out. */
  isPartial?: boolean;
}

function sql(condition: string, values: unknown[]): FilterQuery<Silence> {
  return { [raw(condition, values)]: [] };
}

/** A key that is limited to tenants has the silences that cover no others. */
export function ownedBy({ tenantIds }: Caller): FilterQuery<Silence> {
  return tenantIds ? sql('tenant_ids <@ ?::jsonb', [JSON.stringify(tenantIds)]) : {};
}

function covering(column: 'tenant_ids' | 'channels', names: string[]): FilterQuery<Silence> {
  const named = `jsonb_exists_any(${column}, array(select json_array_elements_text(?::json)))`;
  const needsNaming = column === 'tenant_ids' && names.includes(PLATFORM_TENANT);
  return sql(needsNaming ? named : `(${column} is null or ${named})`, [JSON.stringify(names)]);
}

/** Quiet hours decide between the states of a live silence, so those are judged here. */
async function inStates(
  em: EntityManager,
  caller: Caller,
  states: SilenceState[],
  now: Date,
): Promise<FilterQuery<Silence>> {
  const live = await em.find(
    Silence,
    { $and: [ownedBy(caller), { $or: [{ endsAt: null }, { endsAt: { $gt: now } }] }] },
    { fields: ['startsAt', 'endsAt', 'quietHours'], disableIdentityMap: true },
  );
  const id = live.filter((one) => states.includes(stateAt(one, now.getTime()))).map(({ id }) => id);
  return states.includes('ENDED') ? { $or: [{ id }, { endsAt: { $lte: now } }] } : { id };
}

export async function listSilences(
  em: EntityManager,
  caller: Caller,
  { filter, ...request }: PageRequest & { filter?: SilenceFilter | null },
): Promise<Page<SilenceView>> {
  const { id, states, tenantId, channel, recurs } = filter ?? {};
  const tenantIds = tenantId == null ? null : visibleTenants(caller, tenantId);
  const now = await databaseNow(em);
  const page = await findPage(em, Silence, request, {
    where: [
      ownedBy(caller),
      omitNullish({ id: uuidFilter(id) }),
      states ? await inStates(em, caller, states, now) : {},
      tenantIds ? covering('tenant_ids', tenantIds) : {},
      channel == null ? {} : covering('channels', spellingsOf(channel)),
      recurs == null ? {} : { quietHours: recurs ? { $ne: null } : null },
    ],
    keys: { createdAt: sortKey.time, id: sortKey.uuid },
    direction: 'desc',
  });
  return { ...page, nodes: page.nodes.map((one) => ({ ...one, at: now.getTime() })) };
}

export const silencesById: BatchLoader<SilenceView | null> = async (em, ids) => {
  const rows = await em.find(Silence, { id: ids }, { refresh: true });
  const at = (await databaseNow(em)).getTime();
  const views = new Map(rows.map((row) => [row.id, { ...row, at }]));
  return new Map(ids.map((id) => [id, views.get(id) ?? null]));
};

/** What a key learns of the silence that holds its notification. A channel's name may give a tenant away. */
export function explainTo(
  { tenantIds: own }: Caller,
  silence: SilenceView,
  { channel }: Pick<Notification, 'channel'>,
): SilenceView {
  if (!own || silence.tenantIds?.every((id) => own.includes(id))) return silence;
  return {
    ...silence,
    tenantIds: silence.tenantIds?.filter((id) => own.includes(id)),
    channels: silence.channels?.filter((name) => name === channel),
    isPartial: true,
  };
}

interface HeldCount {
  silenceId: string;
  tenantId: string;
  count: number;
}

/** For each silence, how many it holds of each tenant. */
export const heldCounts: BatchLoader<HeldCount[]> = async (em, ids) => {
  const counts = await query<HeldCount>(
    em,
    `select silence_id as "silenceId", tenant_id as "tenantId", count(*)::int as count
     from notifications_notification
     where silence_id = any($1::uuid[]) and held_until is not null group by 1, 2`,
    [ids],
  );
  const bySilence = Map.groupBy(counts, ({ silenceId }) => silenceId);
  return new Map(ids.map((id) => [id, bySilence.get(id) ?? []]));
};

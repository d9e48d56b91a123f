import {
  audit,
  type Caller,
  ConflictError,
  isUuid,
  NotFoundError,
  PLATFORM_TENANT,
  parse,
  pick,
  type Topic,
  type Transaction,
  timeOrderedId,
  ValidationError,
  visibleTenants,
} from '../../../server/index.ts';
import { FOR_UPDATE, omitNullish } from '../../../server/public/database.ts';
import type { Changes } from '../changes.ts';
import type { Leases } from '../delivery/leases.ts';
import { readNamingRule } from '../naming.ts';
import type { Context, Settings } from '../settings.ts';
import { IS_LIVE, readHoldRule } from './active.ts';
import { Silence } from './entities.ts';
import { holdingsOf, lockWaiting } from './held-sql.ts';
import { type NewSilence, newSilence, scheduleOf } from './input.ts';
import { ownedBy, type SilenceView } from './lookups.ts';
import { Releaser } from './releaser.ts';
import { stateAt } from './schedule.ts';

// For each key or person, so that none can use up another's.
const MAX_LIVE = 1000;
const MAX_LIVE_OF_LIMITED_KEY = 100;
/** Delivery holds any others when their turn comes. */
const MAX_HELD_AT_CREATION = 2000;

/** Cut, not rounded: what begins or ends now has done so for the next statement. */
async function readNow(transaction: Transaction): Promise<Date> {
  const [row] = await transaction.query<{ now: string }>(
    `select date_trunc('milliseconds', clock_timestamp()) as now`,
  );
  return new Date(row?.now ?? Number.NaN);
}

/** A tenant's keys can read its audit events, so one about several tenants has none. */
function soleTenantOf({ tenantIds }: Silence): string | undefined {
  const [first, second] = tenantIds ?? [];
  return second === undefined && first !== PLATFORM_TENANT ? first : undefined;
}

async function assertRoom(transaction: Transaction, caller: Caller): Promise<void> {
  const most = caller.tenantIds ? MAX_LIVE_OF_LIMITED_KEY : MAX_LIVE;
  await transaction.query(
    `select pg_advisory_xact_lock(hashtext('notifications_silence'), hashtext($1))`,
    [caller.id],
  );
  const last = await transaction.query(
    `select from notifications_silence where author_id = $1 and ${IS_LIVE} offset $2 limit 1`,
    [caller.id, most - 1],
  );
  if (last.length > 0)
    throw new ConflictError(`You have ${most} silences that have not ended: end one first.`);
}

/** Creates and ends silences. */
export class Silences {
  readonly releaser: Releaser;
  readonly #settings: Settings;
  readonly #leases: Leases;
  readonly #changes: Topic<{ id: string }>;

  constructor(context: Context, leases: Leases, notificationChanges: Changes) {
    this.#settings = context.settings;
    this.#leases = leases;
    this.#changes = context.events.topic('notifications.silence');
    this.releaser = new Releaser(context, notificationChanges, this.#changes);
  }

  async create(transaction: Transaction, caller: Caller, input: NewSilence): Promise<SilenceView> {
    const tenantIds =
      input.tenantIds?.flatMap((id) => visibleTenants(caller, id) ?? []) ?? visibleTenants(caller);
    const valid = parse(newSilence, { ...input, tenantIds });
    const channels = await this.#storedNames(transaction, caller, valid);
    await assertRoom(transaction, caller);
    const now = await readNow(transaction);
    const terms = {
      ...pick(valid, ['reason', 'tenantIds', 'severities', 'reasons', 'origins']),
      channels,
      ...scheduleOf(valid, now),
    };
    const silence = transaction.em.create(Silence, {
      ...terms,
      id: timeOrderedId(),
      author: caller.actor,
      authorId: caller.id,
    });
    await transaction.em.flush();
    if (stateAt(silence, now.getTime()) === 'ACTIVE') await this.#holdWaiting(transaction, silence);
    const change = { action: 'silenceCreate', before: null, after: omitNullish(terms) };
    await this.#record(transaction, caller, silence, change);
    return { ...silence, at: now.getTime() };
  }

  /** The releaser then lets go of what it holds. */
  async end(transaction: Transaction, caller: Caller, id: string): Promise<SilenceView> {
    const { em } = transaction;
    const silence =
      isUuid(id) && (await em.findOne(Silence, { $and: [{ id }, ownedBy(caller)] }, FOR_UPDATE));
    if (!silence) throw new NotFoundError('This key has no silence with that id.');
    const now = await readNow(transaction);
    if (stateAt(silence, now.getTime()) === 'ENDED')
      throw new ConflictError('This silence has already ended.');
    const before = { reason: silence.reason, endsAt: silence.endsAt ?? null };
    silence.endsAt = now;
    await em.flush();
    const change = { action: 'silenceEnd', before, after: { ...before, endsAt: now } };
    await this.#record(transaction, caller, silence, change);
    return { ...silence, at: now.getTime() };
  }

  /** A mistyped name would silence nothing. A missing channel and a closed one are refused alike. */
  async #storedNames(
    { em }: Transaction,
    caller: Caller,
    { channels, tenantIds }: Pick<NewSilence, 'channels' | 'tenantIds'>,
  ): Promise<string[] | null> {
    if (!channels) return null;
    const naming = await readNamingRule(em, channels, this.#settings);
    const isOpen = (name: string): boolean =>
      (tenantIds ?? [PLATFORM_TENANT]).some((id) =>
        naming.mayName(name, id, caller.tenantIds !== null),
      );
    const message = 'must name only channels that exist and are open to this key';
    const issues = channels.flatMap((name, index) =>
      isOpen(name) ? [] : [{ path: ['channels', String(index)], message }],
    );
    if (issues.length > 0) throw new ValidationError(issues);
    return [...new Set(channels.map((name) => naming.storedName(name)))];
  }

  async #holdWaiting(transaction: Transaction, silence: Silence): Promise<void> {
    const waiting = await lockWaiting(transaction, silence, MAX_HELD_AT_CREATION);
    if (waiting.length === 0) return;
    const holdOf = await readHoldRule(transaction, waiting);
    await this.#leases.hold(transaction, holdingsOf(waiting, holdOf));
  }

  async #record(
    transaction: Transaction,
    caller: Caller,
    silence: Silence,
    change: { action: string; before: object | null; after: object },
  ): Promise<void> {
    const { id } = silence;
    await audit(transaction, caller, { ...change, target: id, tenantId: soleTenantOf(silence) });
    await this.#changes.publish(transaction, [{ tenantId: null, data: { id } }]);
  }
}

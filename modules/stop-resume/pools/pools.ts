import { isDeepStrictEqual } from 'node:util';
import {
  audit,
  type Caller,
  ConflictError,
  type EntityManager,
  isUuid,
  parse,
  type Transaction,
  timeOrderedId,
  timeZone,
  trimmedLine,
  z,
} from '../../../server/index.ts';
import {
  type BatchLoader,
  databaseNow,
  FOR_UPDATE,
  findPage,
  isUniqueViolation,
  omitNullish,
  type Page,
  type PageRequest,
  raw,
  rowsById,
  sortKey,
  uuidFilter,
} from '../../../server/public/database.ts';
import type { Gateway } from '../../gateway/index.ts';
import { allowanceBytes, cycleStartDay, noSuchPool } from '../card-terms.ts';
import { Card } from '../entities.ts';
import { Pool } from './entity.ts';
import type { PoolLedger } from './ledger.ts';

const name = trimmedLine(64);
export const newPool = z.object({
  name,
  allowanceBytes: allowanceBytes.nullish(),
  cycleStartDay: cycleStartDay.nullish(),
  cycleTimeZone: timeZone.nullish(),
});
const poolChanges = newPool.extend({ name: name.nullish() });

const IS_USED_UP = `exists (
  select from jsonb_to_recordset(totals) as total(verdict text, "endsAt" timestamptz)
  where verdict = 'USED_UP' and "endsAt" > now())`;

export const poolsById: BatchLoader<Pool> = rowsById(Pool);

export async function findPool(em: EntityManager, id: string): Promise<Pool | null> {
  return isUuid(id) ? em.findOne(Pool, id, { refresh: true }) : null;
}

export function listPools(
  em: EntityManager,
  { carrierId, usedUp }: { carrierId?: string | null; usedUp?: boolean | null },
  page: PageRequest,
): Promise<Page<Pool>> {
  const where = [
    omitNullish({ carrierId: uuidFilter(carrierId) }),
    usedUp == null ? {} : { [raw(`(${IS_USED_UP})`)]: usedUp },
  ];
  return findPage(em, Pool, page, { where, keys: { name: sortKey.text }, direction: 'asc' });
}

function auditView(pool: Pool): object {
  const { name, carrierId, allowanceBytes, cycleStartDay, cycleTimeZone } = pool;
  return omitNullish({ name, carrierId, allowanceBytes, cycleStartDay, cycleTimeZone });
}

function explainConflict(error: unknown): never {
  if (!isUniqueViolation(error)) throw error;
  throw new ConflictError('Another pool has this name: choose another.');
}

async function lockPool({ em }: Transaction, id: string): Promise<Pool> {
  const pool = isUuid(id) && (await em.findOne(Pool, id, FOR_UPDATE));
  if (!pool) throw noSuchPool();
  return pool;
}

/** Creates, changes and deletes pools. */
export class Pools {
  readonly #gateway: Gateway;
  readonly #ledger: PoolLedger;

  constructor(gateway: Gateway, ledger: PoolLedger) {
    this.#gateway = gateway;
    this.#ledger = ledger;
    gateway.beforeCarrierDeletion(async ({ em }, { id: carrierId }) => {
      if (await em.findOne(Pool, { carrierId }))
        throw new ConflictError('This carrier has pools: delete them first.');
    });
  }

  async create(
    transaction: Transaction,
    caller: Caller,
    input: z.input<typeof newPool> & { carrierId: string },
  ): Promise<Pool> {
    const { em } = transaction;
    const fields = { ...parse(newPool, input), id: timeOrderedId() };
    const carrier = await this.#gateway.keepCarrier(transaction, input.carrierId);
    await em.insert(Pool, { ...fields, carrierId: carrier.id }).catch(explainConflict);
    const pool = await em.findOneOrFail(Pool, fields.id);
    const change = { target: pool.id, before: null, after: auditView(pool) };
    await audit(transaction, caller, { action: 'cardPoolCreate', ...change });
    return pool;
  }

  async update(
    transaction: Transaction,
    caller: Caller,
    input: z.input<typeof poolChanges> & { id: string },
  ): Promise<Pool> {
    const { em } = transaction;
    const given = parse(poolChanges, input);
    const pool = await lockPool(transaction, input.id);
    const before = auditView(pool);
    const {
      allowanceBytes = pool.allowanceBytes,
      cycleStartDay = pool.cycleStartDay,
      cycleTimeZone = pool.cycleTimeZone,
    } = given;
    const hasNewCycle =
      cycleStartDay !== pool.cycleStartDay || cycleTimeZone !== pool.cycleTimeZone;
    const name = given.name ?? pool.name;
    Object.assign(pool, { name, allowanceBytes, cycleStartDay, cycleTimeZone });
    const after = auditView(pool);
    if (isDeepStrictEqual(before, after)) return pool;
    await em.flush().catch(explainConflict);
    // Its totals are of the old cycle, so they are judged as its cards arrive in the new one.
    if (hasNewCycle) await this.#ledger.review(transaction, pool.id);
    else await this.#ledger.rejudge(transaction, pool.id, await databaseNow(em));
    await audit(transaction, caller, { action: 'cardPoolUpdate', target: pool.id, before, after });
    return em.findOneOrFail(Pool, pool.id, { refresh: true });
  }

  async delete(transaction: Transaction, caller: Caller, id: string): Promise<Pool> {
    if (!isUuid(id)) throw noSuchPool();
    const freeRetired = (): Promise<unknown> =>
      transaction.query(
        `update stop_resume_card set pool_id = null, pool_share = null where id in (
           select id from stop_resume_card where pool_id = $1 and retired_at is not null
           order by id for no key update)`,
        [id],
      );
    // Cards are locked before pools. The second time finds only those that were retired in between.
    await freeRetired();
    const pool = await lockPool(transaction, id);
    if (await transaction.em.findOne(Card, { poolId: id, retiredAt: null }))
      throw new ConflictError('This pool has cards: take them out of it first.');
    await freeRetired();
    await transaction.em.nativeDelete(Pool, id);
    const change = { target: pool.id, before: auditView(pool), after: null };
    await audit(transaction, caller, { action: 'cardPoolDelete', ...change });
    return pool;
  }
}

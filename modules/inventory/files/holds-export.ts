import { type EntityManager, scan } from '../../../server/index.ts';
import { databaseNow } from '../../../server/public/database.ts';
import { withDates } from '../book-sql.ts';
import { HoldRound } from '../entities.ts';
import { type HoldFilter, holdConditions } from '../lookups.ts';
import { type Hold, type Round, stateAt, toHold } from '../rounds.ts';

type ExportedHold = Hold & Pick<Round, 'confirmed' | 'confirmedAt' | 'caller'>;

// A reconciliation and a cut-over read these names, so the file serves both as it is.
const COLUMNS = {
  hotel_id: 'hotelId',
  key: 'key',
  round: 'round',
  state: 'state',
  room_type_id: 'roomTypeId',
  check_in: 'checkIn',
  check_out: 'checkOut',
  qty: 'qty',
  expires_at: 'expiresAt',
  confirmed: 'confirmed',
  confirmed_at: 'confirmedAt',
  group_id: 'groupId',
  hold_id: 'holdId',
  caller: 'caller',
  created_at: 'createdAt',
} satisfies Record<string, keyof ExportedHold>;

async function* asHolds(pages: AsyncIterable<Round[]>, now: Date): AsyncGenerator<ExportedHold[]> {
  for await (const rounds of pages) {
    yield rounds.map(withDates).map((round) => {
      const { confirmed, confirmedAt, caller } = round;
      return { ...toHold(round, stateAt(round, now)), confirmed, confirmedAt, caller };
    });
  }
}

/** Each hold in its latest round. One instant decides what has expired, for the filter and the file. */
export async function holdsTable(
  em: EntityManager,
  filter: HoldFilter,
): Promise<{ columns: typeof COLUMNS; pages: AsyncIterable<ExportedHold[]> }> {
  const now = await databaseNow(em);
  const where = { $and: await holdConditions(em, filter, now) };
  return { columns: COLUMNS, pages: asHolds(scan(em, HoldRound, where, ['hotelId', 'key']), now) };
}

// The baseline: the same guarantees, tables, indexes and number of connections as Ballast, built the usual way.
// It skips what Ballast also does for each request: keys, tenants, validation, limits and logs.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { LockMode, MikroORM, UniqueConstraintViolationException } from '@mikro-orm/postgresql';
import { createSchema, createYoga } from 'graphql-yoga';
import { daysBetween } from '../../modules/inventory/dates.ts';
import { HoldRound, LedgerEntry, StockNight } from '../../modules/inventory/entities.ts';
import { listenOnLoopback } from '../support/ports.ts';

interface Op {
  hotelId: string;
  roomTypeId: string;
  date: string;
  qty: number;
  opId: string;
}

const orm = await MikroORM.init({
  clientUrl: process.env.DATABASE_URL,
  entities: [StockNight, LedgerEntry, HoldRound],
  pool: { max: 15 },
});

function answer(entry: LedgerEntry, op: Op, duplicated: boolean) {
  const same =
    entry.kind === 'DEDUCT' &&
    Object.entries(op).every(([part, value]) => entry[part as keyof Op] === value);
  if (!same)
    return { __typename: 'ConflictError', message: 'This opId was used for another operation.' };
  const __typename = entry.outcome === 'APPLIED' ? 'StockChange' : 'InsufficientStockError';
  return { __typename, changed: entry.changed, remain: entry.remain, duplicated };
}

async function deduct(op: Op): Promise<object> {
  const { hotelId, roomTypeId, date, qty, opId } = op;
  try {
    return await orm.em.fork().transactional(async (em) => {
      // Before the lock, which is then held as briefly as possible.
      const first = await em.findOne(LedgerEntry, { opId, opScope: '' });
      if (first) return answer(first, op, true);
      const night = await em.findOne(
        StockNight,
        { hotelId, roomTypeId, date },
        { lockMode: LockMode.PESSIMISTIC_WRITE },
      );
      const changed = night && night.total - night.used >= qty ? qty : 0;
      if (night) night.used += changed;
      const remain = night ? night.total - night.used : 0;
      const outcome = changed ? 'APPLIED' : 'REFUSED';
      return answer(
        em.create(LedgerEntry, { ...op, opScope: '', kind: 'DEDUCT', outcome, changed, remain }),
        op,
        false,
      );
    });
  } catch (error) {
    if (error instanceof UniqueConstraintViolationException) return deduct(op);
    throw error;
  }
}

type Stay = Omit<Op, 'date' | 'opId'> &
  Record<'key' | 'checkIn' | 'checkOut', string> & { round: number };

function answerHold(round: HoldRound, stay: Stay, duplicated: boolean) {
  if (!Object.entries(stay).every(([part, value]) => round[part as keyof Stay] === value)) {
    return { __typename: 'ConflictError', message: 'This round was placed for another stay.' };
  }
  const __typename = round.tookRooms ? 'HoldChange' : 'InsufficientStockError';
  return {
    __typename,
    hold: { id: round.holdId, state: 'HELD' },
    remain: round.refusedRemain,
    duplicated,
  };
}

async function place(stay: Stay): Promise<object> {
  const { hotelId, roomTypeId, key, round, checkIn, checkOut, qty } = stay;
  try {
    return await orm.em.fork().transactional(async (em) => {
      const [known] = await em.find(
        HoldRound,
        { hotelId, key, round: { $lte: round } },
        { orderBy: { round: 'desc' }, limit: 1 },
      );
      if (known?.round === round) return answerHold(known, stay, true);
      const isOver = !known || known.state === 'DONE' || known.state === 'REFUSED';
      if (!isOver || round !== (known?.round ?? -1) + 1) {
        return { __typename: 'ConflictError', message: 'This round cannot begin.' };
      }
      const nights = await em.find(
        StockNight,
        { hotelId, roomTypeId, date: { $gte: checkIn, $lt: checkOut } },
        { orderBy: { date: 'asc' }, lockMode: LockMode.PESSIMISTIC_WRITE },
      );
      const isWhole = nights.length === daysBetween(checkIn, checkOut);
      const least = isWhole ? Math.min(...nights.map(({ total, used }) => total - used)) : 0;
      const tookRooms = least >= qty;
      const holdId = known?.holdId ?? randomUUID();
      for (const [index, night] of tookRooms ? nights.entries() : []) {
        night.used += qty;
        night.held += qty;
        const entry = { hotelId, roomTypeId, date: night.date, qty, changed: qty, holdId };
        const ids = { opId: `deduct-${key}-${round}-d${index}`, opScope: hotelId };
        em.create(LedgerEntry, {
          ...entry,
          ...ids,
          kind: 'DEDUCT',
          outcome: 'APPLIED',
          remain: night.total - night.used,
        });
      }
      const outcome = tookRooms
        ? ({ state: 'HELD' } as const)
        : ({ state: 'REFUSED', refusedRemain: least } as const);
      const facts = { holdId, version: 1, tookRooms, confirmed: false, createdAt: new Date() };
      return answerHold(em.create(HoldRound, { ...stay, ...facts, ...outcome }), stay, false);
    });
  } catch (error) {
    if (error instanceof UniqueConstraintViolationException) return place(stay);
    throw error;
  }
}

const yoga = createYoga({
  logging: false,
  // Its stream for counting bytes is slow, and Ballast does not use it either.
  maxRequestBodySize: false,
  schema: createSchema({
    typeDefs: `
      input StockOpInput { hotelId: ID! roomTypeId: ID! date: String! qty: Int! opId: String! }
      type StockChange { changed: Int! remain: Int! duplicated: Boolean! }
      type InsufficientStockError { remain: Int! duplicated: Boolean! }
      type ConflictError { message: String! }
      union StockOpResult = StockChange | InsufficientStockError | ConflictError
      input HoldPlaceInput {
        hotelId: ID! key: String! round: Int! = 0 roomTypeId: ID! checkIn: String! checkOut: String! qty: Int!
      }
      type Hold { id: ID! state: String! }
      type HoldChange { hold: Hold! duplicated: Boolean! }
      union HoldPlaceResult = HoldChange | InsufficientStockError | ConflictError
      type Query { ready: Boolean }
      type Mutation {
        stockDeduct(input: StockOpInput!): StockOpResult!
        holdPlace(input: HoldPlaceInput!): HoldPlaceResult!
      }`,
    resolvers: {
      Mutation: {
        stockDeduct: (_, { input }) => deduct(input),
        holdPlace: (_, { input }) => place(input),
      },
    },
  }),
});

const port = await listenOnLoopback(
  createServer((request, response) => void yoga(request, response)),
);
console.log(`ready at http://127.0.0.1:${port}/graphql`);

// The baseline: the same guarantees, tables, indexes and number of connections as Ballast, built the usual way.
// It skips what Ballast also does for each request: keys, tenants, validation, limits and logs.
import { createServer } from 'node:http';
import { LockMode, MikroORM, UniqueConstraintViolationException } from '@mikro-orm/postgresql';
import { createSchema, createYoga } from 'graphql-yoga';
import { LedgerEntry, StockNight } from '../../modules/inventory/entities.ts';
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
  entities: [StockNight, LedgerEntry],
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
      type Query { ready: Boolean }
      type Mutation { stockDeduct(input: StockOpInput!): StockOpResult! }`,
    resolvers: { Mutation: { stockDeduct: (_, { input }) => deduct(input) } },
  }),
});

const port = await listenOnLoopback(
  createServer((request, response) => void yoga(request, response)),
);
console.log(`ready at http://127.0.0.1:${port}/graphql`);

// The baseline: one locking transaction for each order, with the same tables, seating, delayed close
// and number of connections as Ballast. It skips keys, validation, limits, logs and events.
import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { LockMode, MikroORM } from '@mikro-orm/postgresql';
import { createSchema, createYoga } from 'graphql-yoga';
import { fromKysely, PgBoss } from 'pg-boss';
import { Passenger } from '../../modules/passengers/entities.ts';
import { Order, Run, RunClass, SeatLeg, Ticket } from '../../modules/ticketing/entities.ts';
import type { OrderInput } from '../../modules/ticketing/orders/purchase.ts';
import { Occupancy } from '../../modules/ticketing/seats/occupancy.ts';
import { seatTogether } from '../../modules/ticketing/seats/seating.ts';
import { fareOf, journeyOn, layoutOfRun } from '../../modules/ticketing/timetable.ts';
import { timeOrderedId } from '../../server/index.ts';
import type { Untyped } from '../support/client.ts';
import { listenOnLoopback } from '../support/ports.ts';

const TIMEOUT_SECONDS = 600;
const clientUrl = process.env.DATABASE_URL!;
const entities = [Run, RunClass, SeatLeg, Order, Ticket, Passenger];
const orm = await MikroORM.init({ clientUrl, entities, pool: { max: 15 } });
const boss = await new PgBoss({
  connectionString: clientUrl,
  schedule: false,
  supervise: false,
}).start();
const runs = new Map<string, Run>();

/** The benchmark's orders have one class. All that can be is done before the lock is taken. */
async function buy(input: OrderInput) {
  const { runId, requestId } = input;
  const run = runs.get(runId) ?? (await orm.em.fork().findOneOrFail(Run, runId));
  runs.set(runId, run);
  const journey = journeyOn(run, input);
  const { seatClass } = input.tickets[0]!;
  const passengerIds = input.tickets.map(({ passengerId }) => passengerId);
  return orm.em.fork().transactional(async (em) => {
    const first = await em.findOne(Order, { callerId: 'baseline', requestId });
    if (first) return first;
    const passengers = await em.find(Passenger, passengerIds, {
      lockMode: LockMode.PESSIMISTIC_READ,
    });
    const leg = { $gte: journey.from, $lt: journey.to };
    const overlaps = await em.count(SeatLeg, { runId, passengerId: passengerIds, leg });
    if (passengers.length < passengerIds.length || overlaps > 0) throw new Error('refused');
    const [id, now, price] = [timeOrderedId(), new Date(), fareOf(run, seatClass, journey)];
    const order = em.create(Order, {
      id,
      callerId: 'baseline',
      requestId,
      fingerprint: createHash('sha256').update(JSON.stringify(input)).digest('hex'),
      runId,
      fromStop: journey.from,
      toStop: journey.to,
      price: price * passengerIds.length,
      state: 'PENDING_PAYMENT',
      history: [{ state: 'PENDING_PAYMENT', cause: 'CREATED', at: now.toISOString() }],
      expiresAt: new Date(now.getTime() + TIMEOUT_SECONDS * 1000),
      createdAt: now,
    });
    await em.flush();
    const db = fromKysely(em.getTransactionContext() as Untyped);
    await boss.send('ticketing.close', { id }, { db, startAfter: TIMEOUT_SECONDS });

    const locked = await em.findOneOrFail(
      RunClass,
      { runId, seatClass },
      { lockMode: LockMode.PESSIMISTIC_WRITE },
    );
    const occupancy = Occupancy.decode(locked.occupancy);
    const wishes = input.tickets.map(({ letter }) => letter ?? null);
    const layout = layoutOfRun(run, seatClass);
    const seats =
      locked.onSale &&
      seatTogether({ layout, occupancy, journey, legCount: run.stops.length - 1, wishes });
    if (!seats) throw new Error('sold out');
    const tickets = seats.map(({ index: seat, ...place }, position) => {
      const facts = { passengerId: passengerIds[position]!, seatClass, seat };
      occupancy.mark(seat, journey, true);
      for (let leg = journey.from; leg < journey.to; leg++)
        em.create(SeatLeg, { ...facts, runId, leg });
      return em.create(Ticket, {
        ...facts,
        ...place,
        id: timeOrderedId(),
        orderId: id,
        position,
        price,
      });
    });
    locked.occupancy = occupancy.encode();
    return { id: order.id, tickets };
  });
}

const yoga = createYoga({
  logging: false,
  maxRequestBodySize: false,
  schema: createSchema({
    typeDefs: `
      enum SeatClass { BUSINESS FIRST SECOND }
      input TicketInput { passengerId: ID! seatClass: SeatClass! letter: String }
      input TicketOrderCreateInput { requestId: String! runId: ID! from: String! to: String! tickets: [TicketInput!]! }
      type Ticket { carriage: Int! row: Int! letter: String! }
      type TicketOrder { id: ID! tickets: [Ticket!]! }
      type Query { ready: Boolean }
      type Mutation { ticketOrderCreate(input: TicketOrderCreateInput!): TicketOrder! }`,
    resolvers: { Mutation: { ticketOrderCreate: (_, { input }) => buy(input) } },
  }),
});

const port = await listenOnLoopback(
  createServer((request, response) => void yoga(request, response)),
);
console.log(`ready at http://127.0.0.1:${port}/graphql`);

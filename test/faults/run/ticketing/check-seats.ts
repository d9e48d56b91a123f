import { runTimeOf } from '../time.ts';
import type { History } from './history.ts';

const placeOf = ({ runId, seat, leg }: { runId: string; seat: string; leg: number }) =>
  `Seat ${seat} of run ${runId}, leg ${leg},`;

/** When each order's buyer was told of it. One who never was holds it only at the end. */
function answerTimes({ operations }: History) {
  const times = new Map<unknown, number>();
  for (const { claims, answeredAt } of operations) {
    for (const { kind, facts } of claims) {
      if (kind === 'order' && typeof facts === 'object') times.set(facts.id, answeredAt);
    }
  }
  return times;
}

export function* checkSeats(history: History) {
  const { tickets, soldLegs } = history.stored;
  const told = answerTimes(history);
  // The time for which a buyer certainly had the seat, so that a later refund hides nothing.
  const tenures = tickets.flatMap(({ legs, orderId, freedAt, ...ticket }) =>
    legs.map((leg) => ({
      place: placeOf({ ...ticket, leg }),
      orderId,
      from: told.get(orderId) ?? Number.MAX_VALUE,
      to: freedAt === null ? Infinity : runTimeOf(history, freedAt).earliest,
    })),
  );
  const real = tenures.filter(({ from, to }) => from < to).sort((a, b) => a.from - b.from);
  for (const [place, own] of Map.groupBy(real, (tenure) => tenure.place)) {
    for (const [index, later] of own.entries()) {
      const earlier = own.slice(0, index).find(({ to }) => to > later.from);
      if (earlier) yield `${place} was sold to ${later.orderId} while ${earlier.orderId} had it.`;
    }
  }

  const held = new Set(real.filter(({ to }) => to === Infinity).map(({ place }) => place));
  const taken = new Set(soldLegs.map(placeOf));
  for (const place of held.difference(taken)) yield `${place} has a ticket, and is for sale.`;
  for (const place of taken.difference(held)) yield `${place} is taken, and has no ticket.`;
}

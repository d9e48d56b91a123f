import { graphql } from '../../../generated/gql.ts';
import { runInput, STATIONS } from '../../../support/railway.ts';
import type { Actor } from '../actor.ts';

// More than a run can seat, so that it sells out, and freed seats are sold again.
const PURCHASES_OF_A_RUN = 40;
const MOST_TICKETS = 3;
const KNOWN_PASSENGERS = 6;

const REGISTER = graphql(`
  mutation FaultRegister($input: PassengerRegisterInput!) {
    result: passengerRegister(input: $input) { __typename ... on Passenger { id } }
  }
`);
const RUN_CREATE = graphql(`
  mutation FaultRun($input: TrainRunCreateInput!) {
    result: trainRunCreate(input: $input) { __typename ... on TrainRun { id } }
  }
`);
// A repeat gives the order as it stands, so its state is no part of the answer.
const BUY = graphql(`
  mutation FaultBuy($input: TicketOrderCreateInput!) {
    result: ticketOrderCreate(input: $input) {
      __typename
      ... on TicketOrder { id price tickets { id passengerId carriage row letter price } }
    }
  }
`);

export type Order = NonNullable<Awaited<ReturnType<typeof buy>>>;

function idOf(result: { __typename: string } | { id: string }) {
  if ('id' in result) return result.id;
  throw new Error(`A repeat with an Idempotency-Key ended as ${result.__typename}.`);
}

async function register(actor: Actor) {
  const key = actor.newKey();
  const result = await actor.perform({
    kind: 'passengerRegister',
    key,
    document: REGISTER,
    variables: { input: { username: key, name: 'a passenger', documentNumber: `document ${key}` } },
    header: true,
    claims: (answer) => [{ kind: 'passenger', key, facts: { id: idOf(answer) } }],
  });
  return idOf(result);
}

async function createRun(actor: Actor) {
  const key = actor.newKey();
  const carriages = [
    { number: 1, seatClass: 'FIRST' as const, rows: 1 },
    { number: 2, seatClass: 'SECOND' as const, rows: 2 },
  ];
  const result = await actor.perform({
    kind: 'trainRunCreate',
    key,
    document: RUN_CREATE,
    variables: { input: { ...runInput(), number: key, carriages } },
    header: true,
    claims: (answer) => [{ kind: 'run', key, facts: { id: idOf(answer) } }],
  });
  return idOf(result);
}

async function buy(actor: Actor, runId: string, passengerIds: string[]) {
  const { random } = actor;
  const key = actor.newKey();
  const first = random.between(0, STATIONS.length - 2);
  const journey = { from: STATIONS[first]!, to: random.pick(STATIONS.slice(first + 1)) };
  const tickets = passengerIds.map((passengerId) => ({
    passengerId,
    seatClass: random.chance(0.2) ? ('FIRST' as const) : ('SECOND' as const),
  }));
  const result = await actor.perform({
    kind: 'ticketOrderCreate',
    key,
    document: BUY,
    variables: { input: { requestId: key, runId, ...journey, tickets } },
    // A conflict is a passenger who has a seat on that run already.
    isPassing: ({ __typename }) => ['SoldOutError', 'ConflictError'].includes(__typename),
    claims(answer) {
      if (answer.__typename !== 'TicketOrder') return [{ kind: 'order', key, facts: 'absent' }];
      const { id, price } = answer;
      return [{ kind: 'order', key, facts: { id, price, tickets: answer.tickets } }];
    },
  });
  return result.__typename === 'TicketOrder' ? result : undefined;
}

/** Lets all clients compete for the seats of one small run at a time. */
export function openSales() {
  let purchases = 0;
  let run: Promise<string>;
  return (actor: Actor) => {
    const { random } = actor;
    const passengers: string[] = [];
    return async () => {
      if (purchases++ % PURCHASES_OF_A_RUN === 0) run = createRun(actor);
      // A new one is used at once, perhaps on the other instance, whose guard must know of it.
      if (passengers.length < MOST_TICKETS || random.chance(0.4)) {
        passengers.unshift(await register(actor));
      }
      const [newest, ...others] = passengers.slice(0, KNOWN_PASSENGERS);
      const group = [newest!, ...random.shuffled(others)];
      return buy(actor, await run, group.slice(0, random.between(1, MOST_TICKETS)));
    };
  };
}

import { randomUUID } from 'node:crypto';
import { graphql } from '../generated/gql.ts';
import type {
  TicketInput,
  TicketOrderCreateInput,
  TrainRunCreateInput,
} from '../generated/graphql.ts';
import { mutate } from './carrier.ts';
import type { Client, Untyped } from './client.ts';

export const STATIONS = ['A', 'B', 'C', 'D', 'E'];
const HOUR_MS = 3_600_000;
const LEG_FARES = { BUSINESS: 900, FIRST: 500, SECOND: 300 };

const BUY = graphql(`
  mutation Buy($input: TicketOrderCreateInput!) {
    ticketOrderCreate(input: $input) {
      __typename
      ... on TicketOrder { id state price tickets { id seatClass carriage row letter price } }
      ... on SoldOutError { seatClass }
      ... on UserError { message }
    }
  }
`);

const AVAILABILITY = graphql(`
  query Availability($runId: ID!, $from: String!, $to: String!) {
    seatAvailability(runId: $runId, from: $from, to: $to) { seatClass remain }
  }
`);

const ORDER = graphql(`
  query Order($id: ID!) { ticketOrder(id: $id) { state history { cause } } }
`);

export function runInput(
  firstDeparture = '2091-05-01T00:00:00Z',
  stations = STATIONS,
): TrainRunCreateInput {
  return {
    number: randomUUID(),
    stops: stations.map((station, position) => ({
      station,
      departsAt: new Date(Date.parse(firstDeparture) + position * HOUR_MS).toISOString(),
    })),
    carriages: [{ number: 1, seatClass: 'SECOND' }],
    fares: (['BUSINESS', 'FIRST', 'SECOND'] as const).map((seatClass) => ({
      seatClass,
      legFares: stations.slice(1).map(() => LEG_FARES[seatClass]),
    })),
  };
}

export async function registerPassenger(client: Client): Promise<string> {
  const input = { username: randomUUID(), name: 'a passenger', documentNumber: randomUUID() };
  return (await mutate(client, 'passengerRegister', input, '... on Passenger { id }')).id;
}

/** For a crowd: copies of one passenger, which a server finds only if it starts afterwards. */
export const COPY_PASSENGERS = `
  insert into passengers_passenger (id, username, username_hash, name, sealed_document, document_hash)
  select gen_random_uuid(), n, gen_random_uuid(), 'a passenger', '', gen_random_uuid()
  from generate_series(1, $1::int) as n returning id`;

/** A run of a test's own. */
export class Train {
  readonly client: Client;
  readonly id: string;

  constructor(client: Client, id: string) {
    this.client = client;
    this.id = id;
  }

  static async create(client: Client, input?: Partial<TrainRunCreateInput>) {
    const made = await mutate(
      client,
      'trainRunCreate',
      { ...runInput(), ...input },
      '... on TrainRun { id }',
    );
    if (!made.id) throw new Error(made.message);
    return new Train(client, made.id);
  }

  via(client: Client) {
    return new Train(client, this.id);
  }

  /** A ticket may be just its passenger's id, for SECOND. */
  async buy(
    tickets: (string | TicketInput)[],
    rest?: Partial<TicketOrderCreateInput>,
  ): Promise<Untyped> {
    const input = {
      requestId: randomUUID(),
      runId: this.id,
      from: 'A',
      to: 'E',
      tickets: tickets.map((one) =>
        typeof one === 'string' ? { passengerId: one, seatClass: 'SECOND' as const } : one,
      ),
      ...rest,
    };
    return (await this.client.data(BUY, { input })).ticketOrderCreate;
  }

  async remain(from = 'A', to = 'E') {
    const { seatAvailability } = await this.client.data(AVAILABILITY, { runId: this.id, from, to });
    return Object.fromEntries(seatAvailability.map(({ seatClass, remain }) => [seatClass, remain]));
  }

  async order(id: string) {
    const { state, history } = (await this.client.data(ORDER, { id })).ticketOrder!;
    return { state, causes: history.map(({ cause }) => cause) };
  }

  async cancel(id: string): Promise<Untyped> {
    const query = `mutation { ticketOrderCancel(input: { id: "${id}" }) { __typename ... on TicketOrder { state } } }`;
    return (await this.client.data(query)).ticketOrderCancel;
  }

  /** Each sold leg of each seat, as `carriage row letter leg`. */
  async soldLegs(): Promise<string[]> {
    const { seatMap } = await this.client.data(
      `{ seatMap(runId: "${this.id}") { carriage row letter soldLegs } }`,
    );
    return seatMap
      .flatMap(({ carriage, row, letter, soldLegs }: Untyped) =>
        soldLegs.map((leg: number) => `${carriage} ${row} ${letter} ${leg}`),
      )
      .sort();
  }
}

/** The same for tickets that were answered. */
export function legsOf(tickets: Untyped[], from: string, to: string) {
  const legs = STATIONS.map((_, leg) => leg).slice(STATIONS.indexOf(from), STATIONS.indexOf(to));
  return tickets.flatMap(({ carriage, row, letter }) =>
    legs.map((leg) => `${carriage} ${row} ${letter} ${leg}`),
  );
}

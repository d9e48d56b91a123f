import { randomUUID } from 'node:crypto';
import { graphql } from '../generated/gql.ts';
import type { PassengerFilter, PassengerRegisterInput } from '../generated/graphql.ts';
import type { Client } from './client.ts';
import { until } from './until.ts';

export const REGISTER = graphql(`
  mutation PassengerRegister($input: PassengerRegisterInput!) {
    passengerRegister(input: $input) {
      __typename
      ... on Passenger { id username name maskedDocumentNumber }
      ... on UserError { message }
    }
  }
`);

const ERASE = graphql(`
  mutation PassengerErase($id: ID!) { passengerErase(input: { id: $id }) { __typename } }
`);

const PASSENGER = graphql(`
  query Passenger($id: ID!) { passenger(id: $id) { id username } }
`);

const PASSENGERS = graphql(`
  query Passengers($filter: PassengerFilter) { passengers(filter: $filter) { nodes { id } } }
`);

const AVAILABLE = graphql(`
  query UsernameAvailable($username: String!) { usernameAvailable(username: $username) }
`);

export function applicant(fields?: Partial<PassengerRegisterInput>) {
  return { username: randomUUID(), name: 'A Passenger', documentNumber: randomUUID(), ...fields };
}

export async function tryRegister(client: Client, fields?: Partial<PassengerRegisterInput>) {
  return (await client.data(REGISTER, { input: applicant(fields) })).passengerRegister;
}

export async function register(client: Client, fields?: Partial<PassengerRegisterInput>) {
  const result = await tryRegister(client, fields);
  if (result.__typename !== 'Passenger') throw new Error(JSON.stringify(result));
  return result;
}

export async function erase(client: Client, id: string) {
  return (await client.data(ERASE, { id })).passengerErase.__typename;
}

export async function findPassenger(client: Client, id: string) {
  return (await client.data(PASSENGER, { id })).passenger;
}

export async function passengerIds(client: Client, filter: PassengerFilter) {
  return (await client.data(PASSENGERS, { filter })).passengers.nodes.map(({ id }) => id);
}

export async function isAvailable(client: Client, username: string) {
  return (await client.data(AVAILABLE, { username })).usernameAvailable;
}

/** Asks in one request, with an alias for each. */
export async function areAvailable(client: Client, usernames: string[]) {
  const declared = usernames.map((_, n) => `$u${n}: String!`);
  const fields = usernames.map((_, n) => `u${n}: usernameAvailable(username: $u${n})`);
  const variables = Object.fromEntries(usernames.map((username, n) => [`u${n}`, username]));
  return Object.values<boolean>(
    await client.data(`query (${declared.join()}) { ${fields.join(' ')} }`, variables),
  );
}

export function filtersBuilt(client: Client) {
  return until(
    'the filters are built',
    async () => (await client.metric('ballast_guards_rebuilding')) === 0,
  );
}

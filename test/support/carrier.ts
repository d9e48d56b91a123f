import { randomUUID } from 'node:crypto';
import { graphql } from '../generated/gql.ts';
import type {
  CarrierCallInput,
  CarrierCreateInput,
  LimitGroupCreateInput,
  PermitAcquireInput,
} from '../generated/graphql.ts';
import type { Client, Untyped } from './client.ts';

const CARRIER_CREATE = graphql(`
  mutation CarrierCreate($input: CarrierCreateInput!) {
    carrierCreate(input: $input) { __typename ... on Carrier { id code } ... on UserError { message } }
  }
`);

const GROUP_CREATE = graphql(`
  mutation GroupCreate($input: LimitGroupCreateInput!) {
    limitGroupCreate(input: $input) { __typename ... on LimitGroup { id } ... on UserError { message } }
  }
`);

export const ACQUIRE = graphql(`
  mutation Acquire($input: PermitAcquireInput!) {
    permitAcquire(input: $input) {
      __typename
      ... on Permit { id wouldLimit }
      ... on RateLimitedError { retryAfterMs }
    }
  }
`);

export const CALL = graphql(`
  mutation Call($input: CarrierCallInput!) {
    carrierCall(input: $input) {
      __typename
      ... on CarrierReply { data attempts }
      ... on UserError { message }
      ... on CarrierCallError { category carrierCode mayHaveArrived attempts durationMs }
    }
  }
`);

/** Runs a mutation whose input type is named after it, and gives its result. */
export async function mutate(client: Client, name: string, input: object, selection = '') {
  const isById = Object.keys(input).join() === 'id' && name.endsWith('Delete');
  const type = isById ? 'IdInput' : `${name[0]!.toUpperCase()}${name.slice(1)}Input`;
  const { result } = await client.data(
    `mutation ($input: ${type}!) {
      result: ${name}(input: $input) { __typename ... on UserError { message } ${selection} }
    }`,
    { input },
  );
  return result;
}

/** Enforced unless it says otherwise. */
export async function createGroup(
  client: Client,
  input: Partial<LimitGroupCreateInput>,
): Promise<Untyped> {
  const { limitGroupCreate } = await client.data(GROUP_CREATE, {
    input: {
      code: randomUUID(),
      name: 'a group',
      maxQps: 5,
      mode: 'ENFORCE',
      operations: ['QUERY_STATUS'],
      ...input,
    } as LimitGroupCreateInput,
  });
  return limitGroupCreate;
}

/** A carrier of a test's own. */
export class TestCarrier {
  readonly client: Client;
  readonly id: string;
  readonly code: string;

  constructor(client: Client, id: string, code: string) {
    this.client = client;
    this.id = id;
    this.code = code;
  }

  static async create(client: Client, input?: Partial<CarrierCreateInput>) {
    const { carrierCreate: made } = await client.data(CARRIER_CREATE, {
      input: { code: randomUUID(), name: 'a carrier', ...input },
    });
    if (made.__typename !== 'Carrier') throw new Error(made.message);
    return new TestCarrier(client, made.id, made.code);
  }

  via(client: Client) {
    return new TestCarrier(client, this.id, this.code);
  }

  group(input: Partial<LimitGroupCreateInput> = {}) {
    return createGroup(this.client, { carrierId: this.id, ...input });
  }

  async acquire(input?: Partial<PermitAcquireInput>): Promise<Untyped> {
    const whole = { carrierId: this.id, operation: 'QUERY_STATUS', ...input } as PermitAcquireInput;
    return (await this.client.data(ACQUIRE, { input: whole })).permitAcquire;
  }

  async call(input?: Partial<CarrierCallInput>): Promise<Untyped> {
    const whole = {
      carrierId: this.id,
      operation: 'QUERY_STATUS',
      parameters: { iccid: '89860000000000000001' },
      ...input,
    } as CarrierCallInput;
    return (await this.client.data(CALL, { input: whole })).carrierCall;
  }

  async stats(selection: string) {
    const range = 'from: "2020-01-01T00:00:00Z", to: "2100-01-01T00:00:00Z"';
    const query = `{ carrierStats(carrierId: "${this.id}", ${range}) { ${selection} } }`;
    return (await this.client.data(query)).carrierStats;
  }
}

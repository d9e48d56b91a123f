import { join } from 'node:path';
import {
  type Document,
  type Reply,
  TestClient,
  type Untyped,
} from '../../server/testing/client.ts';

export const ADMIN_TOKEN = 'the-admin-token-that-all-tests-use';
export const SECRETS = {
  BALLAST_ADMIN_TOKEN: ADMIN_TOKEN,
  BALLAST_SECRET_KEY: '5e'.repeat(32),
  // So that no test finds a developer's own relay file, and sends to a real relay.
  BALLAST_FAILURE_NOTIFICATION_FILE: join(import.meta.dirname, 'no-such-file'),
};
export const ALLOW_LOOPBACK = { BALLAST_OUTBOUND_ALLOW: '127.0.0.1/32' };

export type { Document, Reply, Untyped };

const LOCK_TIMEOUT = 'Another transaction holds what this needs.';
const NO_ANSWER = 'The database did not answer.';

/** The testing kit's client, with the tests' admin token unless it is given another. */
export class Client extends TestClient {
  constructor(url: string, token: string | null = ADMIN_TOKEN) {
    super(url, token);
  }

  /** The same, but it repeats a request that a lock kept out, as the error tells callers to. */
  get patient(): Client {
    return new PatientClient(this.url, this.token, LOCK_TIMEOUT);
  }

  /** The same, but it repeats a request that the database broke off. */
  get insistent(): Client {
    return new PatientClient(this.url, this.token, NO_ANSWER);
  }

  as(token: string | null) {
    return new Client(this.url, token);
  }

  async metric(name: string) {
    const text = await (await fetch(`${this.url}/metrics`)).text();
    const line = text.split('\n').find((candidate) => candidate.startsWith(`${name} `));
    return Number(line?.slice(name.length) ?? 0);
  }
}

class PatientClient extends Client {
  readonly #repeatsOn: string;

  constructor(url: string, token: string | null, repeatsOn: string) {
    super(url, token);
    this.#repeatsOn = repeatsOn;
  }

  override async send<Data = Untyped, Variables = object>(
    document: Document<Data, Variables>,
    variables?: NoInfer<Variables>,
  ) {
    for (;;) {
      const reply = await super.send(document, variables);
      if (!reply.errors?.[0]?.message.startsWith(this.#repeatsOn)) return reply;
    }
  }
}

import pg from 'pg';
import { codeOf, messageOf } from '../core/errors/inspect.ts';
import { StartupError } from '../core/errors/startup-error.ts';
import { CONNECT_TIMEOUT_MS, processIdOf } from './session.ts';
import { noticeOf, troubleOf } from './troubles.ts';

const OLDEST_VERSION = 15;
const POOLER_ROUNDS = 10;

const ADVICE_BY_CODE: Record<string, string> = {
  '28P01': 'correct the user and password in DATABASE_URL',
  '28000':
    'correct the user in DATABASE_URL, add sslmode=verify-full if the server asks for encryption, ' +
    'or let the user in through pg_hba.conf',
  '3D000': 'create that database, or correct its name in DATABASE_URL',
  ERR_INVALID_URL: 'correct DATABASE_URL, and percent-encode any of /?#@ in its password',
};

// OpenSSL's and Node's codes, and pg's own words for a server with no TLS or a missing file.
const TLS_FAILURE = /CERT|SIGNATURE|_CA$|TLS|SSL|ENOENT/;
const TLS_ADVICE =
  "in DATABASE_URL, set sslrootcert to the file of the authority that signed the server's " +
  'certificate, with sslmode=verify-full and the host name in that certificate ' +
  '(sslmode=no-verify encrypts without checking, and sslmode=disable does not encrypt)';

export interface ServerFacts {
  version: number;
  name: string;
  encoding: string;
  pid: number;
}

const FACTS = `
  select current_setting('server_version_num')::int / 10000 as version, pg_backend_pid() as pid,
         current_database() as name, current_setting('server_encoding') as encoding`;

function cannotReach(error: unknown): StartupError {
  const trouble = troubleOf(error);
  if (trouble) return new StartupError(noticeOf(trouble));
  const code = codeOf(error);
  const advice = TLS_FAILURE.test(code ?? messageOf(error))
    ? TLS_ADVICE
    : (ADVICE_BY_CODE[code ?? ''] ?? 'check that it runs and that DATABASE_URL is right');
  return new StartupError(`Cannot reach the database (${messageOf(error)}): ${advice}.`);
}

/** With no settings of its own, which a pooler might pass on to its other clients. */
async function connect(url: string, opened: AsyncDisposableStack): Promise<pg.Client> {
  const client = new pg.Client({
    connectionString: url,
    application_name: 'ballast:check',
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: CONNECT_TIMEOUT_MS,
  }).on('error', () => {});
  await client.connect();
  return opened.adopt(client, () => client.end());
}

async function factsOf(client: pg.Client): Promise<ServerFacts> {
  return (await client.query<ServerFacts>(FACTS)).rows[0] as ServerFacts;
}

/** In session mode, two clients each keep a backend of their own. */
async function keepsSessions(first: pg.Client, second: pg.Client): Promise<boolean> {
  const pairs = new Set<string>();
  for (let round = 0; round < POOLER_ROUNDS; round++) {
    // The first asks twice, as strict turns would fit a pool that rotates two backends.
    const [one, again, other] = [await factsOf(first), await factsOf(first), await factsOf(second)];
    if (one.pid !== again.pid || one.pid === other.pid) return false;
    if (pairs.add(`${one.pid} ${other.pid}`).size > 1) return false;
  }
  return true;
}

async function inspect(url: string): Promise<ServerFacts & { keepsSessions: boolean }> {
  await using opened = new AsyncDisposableStack();
  const client = await connect(url, opened);
  const facts = await factsOf(client);
  const isDirect = facts.pid === processIdOf(client);
  return {
    ...facts,
    keepsSessions: isDirect || (await keepsSessions(client, await connect(url, opened))),
  };
}

/** Refuses a server on which Ballast would not work, and says what to change. */
export async function checkServer(url: string, connections: number): Promise<ServerFacts> {
  const facts = await inspect(url).catch((error: unknown) => {
    throw cannotReach(error);
  });
  if (!facts.keepsSessions) {
    throw new StartupError(
      'DATABASE_URL leads to a pooler in transaction or statement mode, which would share ' +
        "Ballast's session settings with other clients: point it at PostgreSQL itself, or at a " +
        `pool with pool_mode=session and ${connections} connections for each instance.`,
    );
  }
  if (facts.version < OLDEST_VERSION) {
    throw new StartupError(`Point DATABASE_URL at PostgreSQL ${OLDEST_VERSION} or newer.`);
  }
  if (facts.encoding !== 'UTF8') {
    throw new StartupError(
      `The database ${facts.name} is encoded in ${facts.encoding}: create it with ENCODING 'UTF8'.`,
    );
  }
  return facts;
}

import { randomUUID } from 'node:crypto';
import { type Cipher, query } from '../../../server/index.ts';
import { type Database } from '../../../server/public/database.ts';
import type { TokenGrant } from '../protocols/protocol.ts';

const LONGEST_LIFE_SECONDS = 365 * 86_400;
// A token is given up a little early, so that it outlasts a call's wait for its permit.
const EARLY_SHARE = 0.1;
const MOST_EARLY_SECONDS = 60;

/** A carrier's id, and the fingerprint of the configuration that the token is for. */
export type TokenKey = [carrierId: string, fingerprint: string];

export interface Token {
  key: TokenKey;
  value: string;
  /** What else the sign-in gave. */
  values?: Record<string, string>;
  /** Tells this fetch from a later one, even if the carrier gave the same value again. */
  sealed: string;
}

const ROW = 'carrier_id = $1 and fingerprint = $2';
const inSeconds = (parameter: string): string => `now() + make_interval(secs => ${parameter})`;

export const TOKEN_TIMES = { table: 'gateway_token', waits: ['expires_at', 'lease_ends_at'] };

const READ = `
  select case when expires_at > now() then sealed end as sealed,
    coalesce(lease_ends_at > now(), false) as "isLeased"
  from gateway_token where ${ROW}`;

const LEASE = `
  insert into gateway_token as stored (carrier_id, fingerprint, lease, lease_ends_at)
  values ($1, $2, $3, ${inSeconds('$4')})
  on conflict (carrier_id, fingerprint) do update
    set lease = excluded.lease, lease_ends_at = excluded.lease_ends_at, sealed = null
    where coalesce(stored.lease_ends_at <= now(), true)
      and (stored.sealed is null or stored.expires_at <= now())
  returning lease`;

const END_LEASE = `
  update gateway_token
  set sealed = $4, expires_at = ${inSeconds('$5')}, lease = null, lease_ends_at = null
  where ${ROW} and lease = $3`;

/** A token has no line break, so its other values follow it on a second line. */
function pack({ token, values }: TokenGrant): string {
  return values ? `${token}\n${JSON.stringify(values)}` : token;
}

function unpack(packed: string): Pick<Token, 'value' | 'values'> {
  const [value = '', values] = packed.split('\n');
  return { value, values: values ? JSON.parse(values) : undefined };
}

/** Keeps each carrier's token for all instances, and lets one of them at a time fetch it. */
export class TokenStore {
  readonly #database: Database;
  readonly #cipher: Cipher;

  constructor(database: Database, cipher: Cipher) {
    this.#database = database;
    this.#cipher = cipher;
  }

  /** Never from memory: many carriers void a token when they give out the next. */
  async read(key: TokenKey): Promise<{ token?: Token; isLeased: boolean }> {
    const [row] = await query<{ sealed: string | null; isLeased: boolean }>(
      this.#database.fork(),
      READ,
      key,
    );
    const { sealed, isLeased = false } = row ?? {};
    return {
      token: sealed ? { key, sealed, ...unpack(this.#cipher.decrypt(sealed)) } : undefined,
      isLeased,
    };
  }

  /** Undefined if another instance is fetching, or has just done so. */
  async lease(key: TokenKey, seconds: number): Promise<string | undefined> {
    const [row] = await query<{ lease: string }>(this.#database.fork(), LEASE, [
      ...key,
      randomUUID(),
      seconds,
    ]);
    return row?.lease;
  }

  async save(key: TokenKey, lease: string, grant: TokenGrant): Promise<Token> {
    const { token: value, values, expiresInSeconds } = grant;
    const sealed = this.#cipher.encrypt(pack(grant));
    const life = Math.min(expiresInSeconds ?? Infinity, LONGEST_LIFE_SECONDS);
    const usedFor = life - Math.min(life * EARLY_SHARE, MOST_EARLY_SECONDS);
    await query(this.#database.fork(), END_LEASE, [...key, lease, sealed, usedFor]);
    return { key, value, values, sealed };
  }

  async release(key: TokenKey, lease: string): Promise<void> {
    await query(this.#database.fork(), END_LEASE, [...key, lease, null, null]);
  }

  /** Leaves a newer token alone, so that many calls which met the old one cause one fetch. */
  async drop({ key, sealed }: Token): Promise<void> {
    const sql = `update gateway_token set sealed = null where ${ROW} and sealed = $3`;
    await query(this.#database.fork(), sql, [...key, sealed]);
  }
}

import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Database } from '../database/database.ts';
import { Fault } from '../errors/fault.ts';
import type { Caller } from './caller.ts';
import { ApiKey } from './entities.ts';

// Half of the two seconds within which a revoked key must stop working everywhere.
const TRUST_MS = 1000;
const MAX_CACHED_KEYS = 10_000;

const ADMIN: Caller = { id: 'admin-token', actor: 'admin-token', role: 'ADMIN', tenantIds: null };

/** Tokens are long and random, so a slow hash would add nothing. */
export function hashToken(token: string): string {
  return hash('sha256', token);
}

export function missingToken(): Fault {
  return new Fault(
    'UNAUTHENTICATED',
    'Send "Bearer <token>" as the Authorization header, or over graphql-ws as ' +
      'connectionParams.authorization.',
  );
}

export function invalidToken(): Fault {
  return new Fault('UNAUTHENTICATED', 'This token is unknown or has been revoked.');
}

export class Authenticator {
  readonly #database: Database;
  // Holds lookups from when they start, so that concurrent requests share one.
  readonly #lookups = new LRUCache<string, Promise<Caller>>({
    max: MAX_CACHED_KEYS,
    ttl: TRUST_MS,
  });
  #adminTokenHash: string | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  acceptAdminToken(token: string): void {
    this.#adminTokenHash = hashToken(token);
  }

  /** Undefined when nothing was presented; a token that is not good is a fault. */
  async authenticate(authorization: unknown): Promise<Caller | undefined> {
    if (!authorization) return undefined;
    const token =
      typeof authorization === 'string' && /^bearer +(\S+) *$/i.exec(authorization)?.[1];
    if (!token) throw missingToken();
    const tokenHash = hashToken(token);
    if (tokenHash === this.#adminTokenHash) return ADMIN;

    const cached = this.#lookups.get(tokenHash);
    if (cached) return cached;
    const lookup = this.#lookUp(tokenHash);
    this.#lookups.set(tokenHash, lookup);
    lookup.catch(() => this.#lookups.delete(tokenHash));
    return lookup;
  }

  forget(key: ApiKey): void {
    this.#lookups.delete(key.tokenHash);
  }

  async revokedAmong(callerIds: string[]): Promise<string[]> {
    const ids = callerIds.filter((id) => id !== ADMIN.id);
    if (ids.length === 0) return [];
    const good = await this.#database.upkeep().find(ApiKey, { id: ids, revokedAt: null });
    return [...new Set(ids).difference(new Set(good.map(({ id }) => id)))];
  }

  async #lookUp(tokenHash: string): Promise<Caller> {
    const key = await this.#database.upkeep().findOne(ApiKey, { tokenHash, revokedAt: null });
    if (!key) throw invalidToken();
    const { id, name, role, tenantIds = null } = key;
    return { id, actor: `${name} (${id})`, role, tenantIds };
  }
}

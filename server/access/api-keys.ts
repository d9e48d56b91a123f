import { randomBytes } from 'node:crypto';
import { LockMode, raw } from '@mikro-orm/core';
import { z } from 'zod';
import { audit } from '../audit/audit.ts';
import { isUuid } from '../database/ids.ts';
import { findPage, type Page, type PageRequest, sortKey } from '../database/page.ts';
import type { EntityManager } from '../database/store.ts';
import type { Transaction } from '../database/transaction.ts';
import { NotFoundError } from '../errors/user-errors.ts';
import { oneLine, parse } from '../input/rules.ts';
import { type Authenticator, hashToken } from './authenticator.ts';
import { type Caller, ROLES } from './caller.ts';
import { ApiKey } from './entities.ts';
import { tenantList } from './tenants.ts';

const newKey = z.object({
  name: oneLine(),
  role: z.enum(ROLES),
  tenantIds: tenantList
    .min(1, 'must name a tenant: leave it out for a key that is not limited')
    .nullish(),
});

export interface ApiKeyCreated {
  apiKey: ApiKey;
  token: string;
}

function auditView({ name, role, tenantIds, revokedAt }: ApiKey): object {
  return { name, role, tenantIds, revoked: revokedAt != null };
}

export class ApiKeys {
  readonly #authenticator: Authenticator;

  constructor(authenticator: Authenticator) {
    this.#authenticator = authenticator;
  }

  async create(
    transaction: Transaction,
    caller: Caller,
    input: z.input<typeof newKey>,
  ): Promise<ApiKeyCreated> {
    const { name, role, tenantIds } = parse(newKey, input);
    const token = `blst_${randomBytes(32).toString('base64url')}`;
    const apiKey = transaction.em.create(ApiKey, {
      name,
      role,
      tenantIds: tenantIds ? [...new Set(tenantIds)] : null,
      tokenHash: hashToken(token),
    });
    await transaction.em.flush();
    await audit(transaction, caller, {
      action: 'apiKeyCreate',
      target: apiKey.id,
      before: null,
      after: auditView(apiKey),
    });
    return { apiKey, token };
  }

  async revoke(transaction: Transaction, caller: Caller, id: string): Promise<ApiKey> {
    const { em } = transaction;
    const key =
      isUuid(id) && (await em.findOne(ApiKey, { id }, { lockMode: LockMode.PESSIMISTIC_WRITE }));
    if (!key) throw new NotFoundError('There is no API key with that id.');
    if (key.revokedAt) return key;

    const before = auditView(key);
    await em.nativeUpdate(ApiKey, { id }, { revokedAt: raw('clock_timestamp()') });
    await em.refresh(key);
    const after = auditView(key);
    await audit(transaction, caller, { action: 'apiKeyRevoke', target: key.id, before, after });
    transaction.afterCommit(() => this.#authenticator.forget(key));
    return key;
  }

  list(
    em: EntityManager,
    revoked: boolean | null | undefined,
    page: PageRequest,
  ): Promise<Page<ApiKey>> {
    return findPage(em, ApiKey, page, {
      where: revoked == null ? [] : [{ revokedAt: revoked ? { $ne: null } : null }],
      keys: { createdAt: sortKey.time, id: sortKey.uuid },
      direction: 'desc',
    });
  }
}

import { defineEntity, type InferEntity, p } from '@mikro-orm/core';
import { column } from '../database/columns.ts';
import type { Role } from './caller.ts';

export const ApiKey = defineEntity({
  name: 'ApiKey',
  tableName: 'platform_api_key',
  properties: {
    id: p.uuid().primary().defaultRaw('gen_random_uuid()'),
    name: p.text(),
    role: p.text().$type<Role>(),
    tenantIds: p.json<string[]>().nullable(),
    tokenHash: column.identifier().unique(),
    createdAt: column.createdAt(),
    revokedAt: column.timestamp().nullable(),
  },
});
export type ApiKey = InferEntity<typeof ApiKey>;

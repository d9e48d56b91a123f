import { column, defineEntity, type InferEntity, p } from '../../server/index.ts';
import { DEFAULT_TIME_ZONE, type Quota } from './quotas/quota.ts';

export type LimiterMode = 'OBSERVE' | 'ENFORCE';

export interface StoredProtocol {
  strategy: string;
  /** The preset that the definition was copied from. */
  preset?: string;
  /** JSON as text, as jsonb would reorder the fields of a body. */
  definition: string;
  /** By name, each encrypted. */
  sealedSecrets: Record<string, string>;
}

/** An account with a carrier, as it is stored. */
export const Carrier = defineEntity({
  name: 'Carrier',
  tableName: 'gateway_carrier',
  properties: {
    id: p.uuid().primary().defaultRaw('gen_random_uuid()'),
    code: column.identifier().unique(),
    name: p.text(),
    baseUrl: p.text().nullable(),
    /** Null for the default protocol. */
    protocol: p.json<StoredProtocol>().nullable(),
    safeOperations: p.json<string[]>(),
    timeZone: p.text().default(DEFAULT_TIME_ZONE),
    billingDay: p.smallint().default(1),
    enabled: p.boolean(),
    createdAt: column.createdAt(),
  },
});
export type Carrier = InferEntity<typeof Carrier>;

/** A carrier's token, and the lease of the instance that is fetching one. */
export const CarrierToken = defineEntity({
  name: 'CarrierToken',
  tableName: 'gateway_token',
  properties: {
    carrierId: p.uuid().primary(),
    /** Instances differ in their configuration for a moment, and must not trade tokens then. */
    fingerprint: column.identifier().primary(),
    sealed: p.text().nullable(),
    expiresAt: column.timestamp().nullable(),
    lease: p.uuid().nullable(),
    leaseEndsAt: column.timestamp().nullable(),
  },
});

export const LimitGroup = defineEntity({
  name: 'LimitGroup',
  tableName: 'gateway_limit_group',
  properties: {
    id: p.uuid().primary().defaultRaw('gen_random_uuid()'),
    /** Null for a global group. */
    carrierId: p.uuid().nullable(),
    code: column.identifier(),
    name: p.text(),
    maxQps: p.integer(),
    reservedQps: p.integer(),
    strict: p.boolean(),
    mode: p.text().$type<LimiterMode>().nullable(),
    operations: p.json<string[]>(),
    highPriorityOperations: p.json<string[]>(),
    quotas: p.json<Quota[]>().defaultRaw(`'[]'`),
    enabled: p.boolean(),
    createdAt: column.createdAt(),
  },
});
export type LimitGroup = InferEntity<typeof LimitGroup>;

/** A permit that has been reported, kept until it could no longer be. */
export const PermitReport = defineEntity({
  name: 'PermitReport',
  tableName: 'gateway_permit_report',
  properties: { expiresAt: column.timestamp().primary(), nonce: p.uuid().primary() },
});

export const MinuteCount = defineEntity({
  name: 'MinuteCount',
  tableName: 'gateway_minute',
  properties: {
    carrierId: column.identifier().primary(),
    minute: column.timestamp().primary().index(),
    operation: column.identifier().primary(),
    result: column.identifier().primary(),
    /** The latency bucket of a call; 0 for a decision of the limiter. */
    upToMs: p.integer().primary(),
    count: p.integer(),
  },
});

/** The limiter's decisions of the last minutes, for the live samples. */
export const SecondCount = defineEntity({
  name: 'SecondCount',
  tableName: 'gateway_second',
  properties: {
    second: column.timestamp().primary(),
    carrierId: column.identifier().primary(),
    windowKey: column.identifier().primary(),
    /** Empty where no global group applied. */
    globalKey: column.identifier().primary(),
    result: column.identifier().primary(),
    /** An `OverLimit`. Empty for a request that was within its limits. */
    overLimit: column.identifier().primary(),
    count: p.integer(),
  },
});

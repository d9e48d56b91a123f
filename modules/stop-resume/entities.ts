import { column, defineEntity, type InferEntity, p } from '../../server/index.ts';
import type { PoolShare } from './pools/tally.ts';
import { STOP_REASON_KINDS, type StoppedFrom, type StopReason } from './reasons/reason.ts';
import type {
  CardError,
  CardState,
  RequestState,
  SwitchAction,
  SwitchOrigin,
  SwitchSource,
} from './states.ts';
import type { Counter } from './usage/counter.ts';

export interface SkippedCard {
  iccid: string;
  reason:
    | 'INVALID'
    | 'NOT_FOUND'
    | 'RETIRED'
    | 'NO_BASE_URL'
    | 'STOPPED_BY_HAND'
    | 'STOPPED_BY_ANOTHER'
    | 'ALREADY_IN_STATE'
    | 'CANCELLED';
}

/** It is in a pool whose totals do not have its usage yet. */
export const IS_JOINING = `pool_id is not null and pool_id::text is distinct from pool_share ->> 'poolId'`;
const IN_SERVICE = 'retired_at is null';
/** When polling last took the card up, whatever came of it. 1970 if it never has. */
const polledAt = () => column.timestamp().defaultRaw('to_timestamp((0)::double precision)');
const lastError = () => p.json<CardError>().nullable();

/** A SIM card, as it is stored. */
export const Card = defineEntity({
  name: 'Card',
  tableName: 'stop_resume_card',
  properties: {
    id: p.uuid().primary(),
    /** In capitals. */
    iccid: column.identifier().unique(),
    carrierId: p.uuid(),
    /** The carrier's own id of it. */
    carrierReference: column.identifier().nullable(),
    phoneNumber: column.identifier().nullable(),
    tenantId: column.identifier().nullable(),
    labels: p.json<string[]>().defaultRaw(`'[]'`),
    state: column.identifier().$type<CardState>(),
    /** The carrier's own word in its last status. Any later word on the state removes it. */
    carrierState: p.text().nullable(),
    /**
     * Grows when a switch starts and when it ends, and with any other word on the state or carrier.
     * A status that was asked for under another version says nothing.
     */
    version: p.integer().default(0),
    /** When a switch or a correction last gave the state. A check has `statusCheckedAt`. */
    stateAt: column.timestamp().nullable(),
    /** The end of the last call that changed the card, or may have. */
    lastSwitchAt: column.timestamp().nullable(),
    /** The end of the last call to switch, whatever came of it. `switchError` is that call's. */
    switchEndedAt: column.timestamp().nullable(),
    switchError: lastError(),
    /** When a stop, and a resume, last ended in doubt. Either may still land after that. */
    stopDoubtAt: column.timestamp().nullable(),
    resumeDoubtAt: column.timestamp().nullable(),
    recheckAt: column.timestamp().nullable(),
    stopReasons: p.json<StopReason[]>().defaultRaw(`'[]'`),
    /** Null unless a stop that Ballast sent, or was told of, has reached it or may have. */
    stoppedFrom: p.text().$type<StoppedFrom>().nullable(),
    /** An allowance or a pool has lifted its reason, and no resume has ended since. */
    isLetGo: p.boolean().default(false),
    /** Until then no allowance or pool stops it, as the reseller has resumed it by hand. */
    keptOnUntil: column.timestamp().nullable(),
    allowanceBytes: p.double().$type<number>().nullable(),
    /** The allowance whose warning level people were told of, and the end of that cycle. */
    allowanceWarning: p.json<{ allowanceBytes: number; endsAt: string }>().nullable(),
    poolId: p.uuid().nullable(),
    poolShare: p.json<PoolShare>().nullable(),
    cycleStartDay: p.smallint().nullable(),
    cycleTimeZone: p.text().nullable(),
    /** The billing cycle that `cycleBytes` is the total of. */
    cycleStartsAt: column.timestamp().nullable(),
    cycleEndsAt: column.timestamp().nullable(),
    cycleBytes: p.double().$type<number>().default(0),
    /** When its cycle, allowance and pool must next be looked at, even if no reading comes. */
    reviewAt: column.timestamp().nullable(),
    /** The carrier's counter. */
    usedBytes: p.double().$type<number>().nullable(),
    /** When the counter had that value. */
    usageMeasuredAt: column.timestamp().nullable(),
    counter: p.json<Counter>().nullable(),
    realNameVerified: p.boolean().nullable(),
    statusPolledAt: polledAt(),
    statusCheckedAt: column.timestamp().nullable(),
    statusError: lastError(),
    usagePolledAt: polledAt(),
    usageCheckedAt: column.timestamp().nullable(),
    usageError: lastError(),
    realNamePolledAt: polledAt(),
    realNameCheckedAt: column.timestamp().nullable(),
    realNameError: lastError(),
    retiredAt: column.timestamp().nullable(),
    createdAt: column.createdAt(),
  },
  uniques: [
    {
      name: 'stop_resume_card_reference_index',
      properties: ['carrierId', 'carrierReference'],
      where: `carrier_reference is not null and ${IN_SERVICE}`,
    },
  ],
  indexes: [
    {
      name: 'stop_resume_card_phone_index',
      properties: ['phoneNumber'],
      where: 'phone_number is not null',
    },
    {
      name: 'stop_resume_card_tenant_index',
      properties: ['tenantId', 'iccid'],
      where: 'tenant_id is not null',
    },
    {
      name: 'stop_resume_card_label_index',
      expression: `create index stop_resume_card_label_index on stop_resume_card using gin (labels) where labels <> '[]'`,
    },
    {
      name: 'stop_resume_card_joining_index',
      expression: `create index stop_resume_card_joining_index on stop_resume_card (pool_id) where ${IS_JOINING}`,
    },
    {
      name: 'stop_resume_card_pool_index',
      properties: ['poolId', 'iccid'],
      where: 'pool_id is not null',
    },
    {
      name: 'stop_resume_card_allowance_index',
      properties: ['iccid'],
      where: 'allowance_bytes is not null',
    },
    {
      name: 'stop_resume_card_review_index',
      properties: ['reviewAt'],
      where: 'review_at is not null',
    },
    {
      name: 'stop_resume_card_bytes_index',
      properties: ['cycleBytes', 'iccid'],
      where: 'cycle_bytes > 0::double precision',
    },
    {
      name: 'stop_resume_card_tenant_bytes_index',
      properties: ['tenantId', 'cycleBytes', 'iccid'],
      where: 'cycle_bytes > 0::double precision and tenant_id is not null',
    },
    ...STOP_REASON_KINDS.map((kind) => {
      const name = `stop_resume_card_${kind.toLowerCase()}_reason_index`;
      const where = `stop_reasons @> '[{"kind": "${kind}"}]'`;
      return {
        name,
        expression: `create index ${name} on stop_resume_card (iccid) where ${where}`,
      };
    }),
    { name: 'stop_resume_card_carrier_index', properties: ['carrierId', 'iccid'] },
    { name: 'stop_resume_card_state_index', properties: ['state', 'iccid'] },
    {
      name: 'stop_resume_card_suffix_index',
      expression: 'create index stop_resume_card_suffix_index on stop_resume_card (reverse(iccid))',
    },
    {
      name: 'stop_resume_card_count_index',
      properties: ['carrierId', 'state', 'iccid'],
      where: IN_SERVICE,
    },
    {
      name: 'stop_resume_card_retired_index',
      properties: ['iccid'],
      where: 'retired_at is not null',
    },
    {
      name: 'stop_resume_card_error_index',
      properties: ['iccid'],
      where:
        'status_error is not null or usage_error is not null or real_name_error is not null or switch_error is not null',
    },
    {
      name: 'stop_resume_card_status_index',
      properties: ['carrierId', 'statusPolledAt'],
      where: IN_SERVICE,
    },
    {
      name: 'stop_resume_card_usage_index',
      properties: ['carrierId', 'usagePolledAt'],
      where: IN_SERVICE,
    },
    {
      name: 'stop_resume_card_real_name_index',
      properties: ['carrierId', 'realNamePolledAt'],
      where: IN_SERVICE,
    },
  ],
});
export type Card = InferEntity<typeof Card>;

/** A request to stop or resume a card, as it is stored. */
export const SwitchRequest = defineEntity({
  name: 'SwitchRequest',
  tableName: 'stop_resume_request',
  properties: {
    id: p.uuid().primary(),
    /** Taken under the card's lock, so the request that was accepted last has the highest. */
    rank: p.bigint('string').autoincrement(),
    /** Unique among the reseller's, or among those of one tenant's own keys. */
    requestId: column.identifier().nullable(),
    bulkId: p.uuid().nullable(),
    cardId: p.uuid(),
    iccid: column.identifier(),
    carrierId: p.uuid(),
    action: p.text().$type<SwitchAction>(),
    source: p.text().$type<SwitchSource>(),
    origin: p.text().$type<SwitchOrigin>().default('RESELLER'),
    /** Its card's, when it was accepted. */
    tenantId: column.identifier().nullable(),
    /** What it took from its card's reasons, for a cancellation to put back. */
    removedReasons: p.json<StopReason[]>().nullable(),
    scene: p.text().nullable(),
    actor: p.text(),
    state: column.identifier().$type<RequestState>(),
    attemptCount: p.integer().default(0),
    /** How often it was queued again after a status had shown that it did not land. */
    resendCount: p.integer().default(0),
    /** How often it met ACCOUNT_CONFIGURATION although its carrier's circuit was closed. */
    refusalCount: p.integer().default(0),
    /** How long a circuit or a quota has kept its present doubt from being checked. */
    heldSeconds: p.integer().default(0),
    /** When an operator last queued it again after it had failed. */
    retriedAt: column.timestamp().nullable(),
    error: lastError(),
    /** Set while it waits for the bulk sender in place of a job: when that should take it up. */
    feedAt: column.timestamp().nullable(),
    /** Set exactly while RUNNING. */
    leaseEndsAt: column.timestamp().nullable(),
    /** Names the latest start, as its number comes again after a withdrawal. */
    leaseToken: p.uuid().nullable(),
    /** Of the API request that asked for it, if that was traced. */
    traceparent: p.text().nullable(),
    doubtSince: column.timestamp().nullable(),
    alerted: p.boolean().default(false),
    updatedAt: column.createdAt(),
    createdAt: column.createdAt(),
  },
  uniques: [
    {
      name: 'stop_resume_request_turn_index',
      properties: ['cardId', 'state'],
      where: `state = 'QUEUED' or state = 'RUNNING'`,
    },
    {
      name: 'stop_resume_request_request_id_index',
      expression: `create unique index stop_resume_request_request_id_index
        on stop_resume_request (request_id, (case when origin = 'CUSTOMER' then tenant_id else '' end))
        where request_id is not null`,
    },
  ],
  indexes: [
    { name: 'stop_resume_request_rank_index', properties: ['rank'] },
    { name: 'stop_resume_request_card_index', properties: ['cardId', 'rank'] },
    { name: 'stop_resume_request_carrier_index', properties: ['carrierId', 'rank'] },
    {
      name: 'stop_resume_request_tenant_index',
      properties: ['tenantId', 'rank'],
      where: 'tenant_id is not null',
    },
    { name: 'stop_resume_request_state_index', properties: ['state', 'rank'] },
    { name: 'stop_resume_request_time_index', properties: ['createdAt'] },
    {
      name: 'stop_resume_request_source_index',
      properties: ['source', 'rank'],
      where: `source <> 'AUTOMATIC'`,
    },
    {
      name: 'stop_resume_request_bulk_index',
      properties: ['bulkId', 'rank'],
      where: 'bulk_id is not null',
    },
    {
      name: 'stop_resume_request_feed_index',
      properties: ['carrierId', 'feedAt'],
      where: 'feed_at is not null',
    },
    {
      name: 'stop_resume_request_lease_index',
      properties: ['leaseEndsAt'],
      where: 'lease_ends_at is not null',
    },
  ],
});
export type SwitchRequest = InferEntity<typeof SwitchRequest>;

/** A request that has failed for good, until an alert has told of it. */
export const UntoldFailure = defineEntity({
  name: 'UntoldFailure',
  tableName: 'stop_resume_failure',
  properties: {
    id: p.bigint('string').primary().autoincrement(),
    switchRequestId: p.uuid(),
    createdAt: column.createdAt(),
  },
});

export const BulkSwitch = defineEntity({
  name: 'BulkSwitch',
  tableName: 'stop_resume_bulk',
  properties: {
    id: p.uuid().primary(),
    requestId: column.identifier(),
    /** Where its `requestId` is unique: empty for the reseller, and else a hash of `tenantIds`. */
    idSpace: column.identifier().default(''),
    /** Those of the customer's key that asked for it, sorted. Null for the reseller. */
    tenantIds: p.json<string[]>().nullable(),
    fingerprint: p.text(),
    action: p.text().$type<SwitchAction>(),
    scene: p.text().nullable(),
    actor: p.text(),
    skipAlreadyInState: p.boolean().default(false),
    /** A job reaches its cards. `cardCount` is then all that matched, and `BulkSkip` stands for `skipped`. */
    isChunked: p.boolean().default(false),
    cardCount: p.integer(),
    skipped: p.json<SkippedCard[]>(),
    cancelledAt: column.timestamp().nullable(),
    cancelledBy: p.text().nullable(),
    /** Its cancellation then leaves out the cards that have changed tenant. */
    isCancelledByCustomer: p.boolean().default(false),
    createdAt: column.createdAt(),
  },
  uniques: [{ name: 'stop_resume_bulk_request_id_index', properties: ['requestId', 'idSpace'] }],
  indexes: [
    { name: 'stop_resume_bulk_time_index', properties: ['createdAt', 'id'] },
    { name: 'stop_resume_bulk_actor_index', properties: ['actor', 'createdAt'] },
  ],
});
export type BulkSwitch = InferEntity<typeof BulkSwitch>;

export const CarrierRule = defineEntity({
  name: 'CarrierRule',
  tableName: 'stop_resume_carrier',
  properties: { carrierId: p.uuid().primary(), leastSwitchIntervalSeconds: p.integer() },
});

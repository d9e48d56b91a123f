import type { Migration } from '../../server/index.ts';

const CHECKS = ['status', 'usage', 'real_name'];

const checkColumns = (check: string): string => `
  ${check}_polled_at timestamptz(3) not null default to_timestamp(0),
  ${check}_checked_at timestamptz(3),
  ${check}_error jsonb`;

const index = (table: string, name: string, definition: string): string =>
  `index stop_resume_${table}_${name}_index on stop_resume_${table} ${definition}`;

export const cardsAndSwitches: Migration = {
  name: '0001-cards-and-switches',
  up: [
    `create table stop_resume_card (
      id uuid primary key,
      iccid text collate "C" not null constraint stop_resume_card_iccid_unique unique,
      carrier_id uuid not null,
      state text collate "C" not null,
      version integer not null default 0,
      state_at timestamptz(3),
      last_switch_at timestamptz(3),
      switch_ended_at timestamptz(3),
      switch_error jsonb,
      stop_doubt_at timestamptz(3),
      resume_doubt_at timestamptz(3),
      recheck_at timestamptz(3),
      used_bytes double precision,
      real_name_verified boolean,
      ${CHECKS.map(checkColumns).join(',')},
      retired_at timestamptz(3),
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    ...[
      ['carrier', '(carrier_id, iccid)'],
      ['state', '(state, iccid)'],
      ['count', '(carrier_id, state, iccid) where retired_at is null'],
      ['retired', '(iccid) where retired_at is not null'],
      [
        'error',
        `(iccid) where ${[...CHECKS, 'switch'].map((kind) => `${kind}_error is not null`).join(' or ')}`,
      ],
      ...CHECKS.map((check) => [
        check,
        `(carrier_id, ${check}_polled_at) where retired_at is null`,
      ]),
    ].map(([name = '', definition = '']) => `create ${index('card', name, definition)}`),
    `create table stop_resume_request (
      id uuid primary key,
      rank bigserial not null,
      request_id text collate "C" constraint stop_resume_request_request_id_unique unique,
      bulk_id uuid,
      card_id uuid not null,
      iccid text collate "C" not null,
      carrier_id uuid not null,
      action text not null,
      source text not null,
      scene text,
      actor text not null,
      state text collate "C" not null,
      attempt_count integer not null default 0,
      error jsonb,
      feed_at timestamptz(3),
      lease_ends_at timestamptz(3),
      doubt_since timestamptz(3),
      alerted boolean not null default false,
      updated_at timestamptz(3) not null default clock_timestamp(),
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    `create unique ${index('request', 'turn', `(card_id, state) where state = 'QUEUED' or state = 'RUNNING'`)}`,
    ...[
      ['rank', '(rank)'],
      ['card', '(card_id, rank)'],
      ['carrier', '(carrier_id, rank)'],
      ['state', '(state, rank)'],
      ['bulk', '(bulk_id, rank) where bulk_id is not null'],
      ['feed', '(carrier_id, feed_at) where feed_at is not null'],
      ['lease', '(lease_ends_at) where lease_ends_at is not null'],
    ].map(([name = '', definition = '']) => `create ${index('request', name, definition)}`),
    `create table stop_resume_bulk (
      id uuid primary key,
      request_id text collate "C" not null constraint stop_resume_bulk_request_id_unique unique,
      fingerprint text not null,
      action text not null,
      scene text,
      actor text not null,
      card_count integer not null,
      skipped jsonb not null,
      cancelled_at timestamptz(3),
      created_at timestamptz(3) not null default clock_timestamp()
    )`,
    `create table stop_resume_carrier (
      carrier_id uuid primary key,
      least_switch_interval_seconds integer not null
    )`,
  ],
  down: ['carrier', 'bulk', 'request', 'card'].map((table) => `drop table stop_resume_${table}`),
};

import type { Migration } from '../../server/index.ts';

export const paymentsAndRefunds: Migration = {
  name: '0001-payments-and-refunds',
  up: [
    `create table payments_payment (
      id uuid primary key,
      job text collate "C" not null,
      reference text collate "C" not null,
      provider text collate "C" not null,
      amount integer not null,
      refund_total integer not null,
      subject text not null,
      return_url text not null,
      pay_url text not null,
      state text collate "C" not null,
      verdict text,
      trade_id text,
      expires_at timestamptz(3) not null,
      paid_at timestamptz(3),
      announced_at timestamptz(3),
      created_at timestamptz(3) not null default clock_timestamp(),
      constraint payments_owner_unique unique (reference, job, provider),
      constraint payments_refund_total_check check (refund_total <= amount)
    )`,
    'create index payments_time_index on payments_payment (created_at, id)',
    'create index payments_state_index on payments_payment (state, created_at, id)',
    `create index payments_announced_index on payments_payment (announced_at)
      where announced_at is not null`,
    `create table payments_refund (
      id uuid primary key,
      payment_id uuid not null,
      key text collate "C" not null,
      amount integer not null,
      state text collate "C" not null,
      attempt_count integer not null,
      problem text,
      waiting_since timestamptz(3),
      refunded_at timestamptz(3),
      created_at timestamptz(3) not null default clock_timestamp(),
      constraint payments_refund_key_unique unique (payment_id, key),
      constraint payments_refund_amount_check check (amount > 0)
    )`,
    'create index payments_refund_time_index on payments_refund (created_at, id)',
    'create index payments_refund_state_index on payments_refund (state, created_at, id)',
    `create index payments_refund_waiting_index on payments_refund (waiting_since)
      where waiting_since is not null`,
    `create table payments_account (
      provider text collate "C" primary key,
      enabled boolean not null,
      sealed_details text not null
    )`,
    `create table payments_sandbox_trade (
      payment_id uuid primary key,
      state text not null
    )`,
  ],
  down: [
    'drop table payments_sandbox_trade',
    'drop table payments_account',
    'drop table payments_refund',
    'drop table payments_payment',
  ],
};

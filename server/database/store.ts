import type { EntitySchema } from '@mikro-orm/core';
import type { SqlEntityManager } from '@mikro-orm/postgresql';
import type { ConstructorOptions, Db } from 'pg-boss';
import type { OldSnapshot } from './old-snapshot.ts';
import type { TroubleMonitor } from './troubles.ts';
import type { WalProgress } from './wal.ts';

/** MikroORM's entity manager for SQL. Each request and each transaction has its own. */
export type EntityManager = SqlEntityManager;

// oxlint-disable-next-line typescript/no-explicit-any -- the ORM's own type for a list of entities
export type Entity = EntitySchema<any, any>;

/** One connection for one user, whose settings and locks last until it is closed. It never reconnects. */
export interface ReservedConnection {
  pid: number;
  /** Sends the statements of `em` through it. */
  use(em: EntityManager): void;
  /** Opens on `em` a transaction of this connection. */
  begin(em: EntityManager): Promise<void>;
  /** Ends it on the server, together with the statement that it runs. */
  terminate(): Promise<void>;
  close(): void;
}

/** An open database: PostgreSQL, or the embedded one. */
export interface Store {
  /** One line for the person who starts the server. It holds no secret. */
  description: string;
  /** False for the embedded one: no other instance writes to it, and it has one connection. */
  isShared: boolean;
  /** How many connections requests and background work have between them. */
  requestConnections: number;
  em: EntityManager;
  /** Absent for the embedded one, which has no replicas. */
  wal?: WalProgress;
  troubles?: TroubleMonitor;
  /** Opens on `em` a transaction for group commit, which waits only briefly for locks. */
  beginBatch(em: EntityManager): Promise<void>;
  useBatchConnections(em: EntityManager): void;
  useUpkeepConnections(em: EntityManager): void;
  /** For migrations. Absent for the embedded one. */
  reserveConnection?(): Promise<ReservedConnection>;
  /** Whether requests are waiting for a connection. */
  isExhausted(): boolean;
  jobQueueOptions: ConstructorOptions;
  /** `beforeSend` runs once a statement has its connection, and so when `wal` knows its server. */
  guardedJobQueue?(beforeSend: () => void): Db;
  /** Calls back on another instance's NOTIFY, unless that is lost. */
  listen?(channel: string, onNotice: () => void): void;
  isReachable(): boolean;
  oldestSnapshot?(): OldSnapshot | undefined;
  close(): Promise<void>;
}

export const LOCK_TIMEOUT_MS = 2000;
export const SHORT_LOCK_TIMEOUT_MS = 20;
/** For this long, requests may queue behind a migration that waits for a table. */
export const MIGRATION_LOCK_TIMEOUT_MS = 100;

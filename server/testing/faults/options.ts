import type { TestServer } from '../server.ts';
import type { FaultClient } from './client.ts';
import type { Random } from './random.ts';

/** What each operation of a fault test is given. */
export interface OperationContext {
  client: FaultClient;
  /** This client's choices, which follow from the seed. */
  random: Random;
  /** A UUID that no other call gives. It follows from the seed too. */
  newId: () => string;
}

/** What a client does. What it returns, unless that is undefined, goes into `told`. */
export type FaultOperation = (context: OperationContext) => Promise<unknown>;

/** The way to the instances and their database while there are no faults. */
export type FaultTestSite = Pick<TestServer, 'url' | 'admin' | 'clientFor' | 'sql'>;

/** By operation: what it returned each time, in the order in which the calls ended. */
export type Told<Operations extends Record<string, FaultOperation>> = {
  [Name in keyof Operations]: Exclude<Awaited<ReturnType<Operations[Name]>>, undefined>[];
};

/** What `runFaultTest` takes. */
export interface FaultTest<
  Operations extends Record<string, FaultOperation> = Record<string, FaultOperation>,
> {
  /** A `ballast.config.ts`, or a file that exports modules. Those that they require run too. */
  project: string | URL;
  /** The instances' environment variables. */
  variables?: Record<string, string>;
  /** By key. They are set before `setUp`. */
  settings?: Record<string, unknown>;
  setUp?(site: FaultTestSite): unknown;
  operations: Operations;
  /** How often each operation is chosen, against the others. Default: 1. */
  weights?: { [Name in keyof NoInfer<Operations>]?: number };
  /** Whether background work has ended that is neither a job that is due nor a consumer. */
  isSettled?(site: FaultTestSite): boolean | Promise<boolean>;
  /** Throws if what clients were told, and what is stored, do not agree. */
  invariant(outcome: FaultTestSite & { told: Told<NoInfer<Operations>> }): unknown;
  /** How many work at once. Default: 8. */
  clients?: number;
  /** Each round strikes every fault once. Default: 1. */
  rounds?: number;
  /** How long background work may take after the last fault. Default: 60. */
  settleSeconds?: number;
  /** Default: a random one. BALLAST_TEST_SEED overrides it. */
  seed?: number;
  /** Ends the run, and all that it has started. */
  signal?: AbortSignal;
}

/** What a fault test that passed has done. */
export interface FaultTestReport {
  seed: number;
  /** How often each operation sent something. */
  operations: Record<string, number>;
  /** For each kind of fault, the requests or commits that it struck. */
  faults: Record<string, number>;
}

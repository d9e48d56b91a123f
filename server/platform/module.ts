import type { Command } from 'commander';
import type { z } from 'zod';
import type { AnyPlugin } from '../api/operations/plugin.ts';
import type { Builder } from '../api/schema/builder.ts';
import type { Platform } from '../api/schema/platform.ts';
import type { OpenRoute, Route } from '../api/transport/route.ts';
import type { Config } from '../config/config.ts';
import type { RuleChain } from '../core/chains.ts';
import type { ErrorCode } from '../core/errors/fault.ts';
import type { Logger } from '../core/logger.ts';
import type { Stoppable } from '../core/loop.ts';
import type { Metrics } from '../core/metrics.ts';
import type { ModuleTracer } from '../core/tracing/tracer.ts';
import type { StoreClock } from '../database/clock.ts';
import type { Database } from '../database/database.ts';
import type { Migration } from '../database/migrator.ts';
import type { ModuleRedis } from '../database/redis/redis.ts';
import type { Entity, EntityManager } from '../database/store.ts';
import type { Transaction } from '../database/transaction.ts';
import type { Alert } from '../services/alerts/alerts.ts';
import type { ConfigSection } from '../services/configuration/section.ts';
import type { ForwarderOptions } from '../services/consumers/forwarding/forwarder.ts';
import type { Forwarders } from '../services/consumers/forwarding/forwarders.ts';
import type { Consumer } from '../services/consumers/runner.ts';
import type { Events, ReadableTopic } from '../services/events/events.ts';
import type { PublicEvents } from '../services/events/public-events.ts';
import type { PublicTopic } from '../services/events/public-topic.ts';
import type { Guard, GuardOptions } from '../services/guard/guard.ts';
import type { Job } from '../services/jobs/job.ts';
import type { Jobs } from '../services/jobs/jobs.ts';
import type { Mirror } from '../services/mirrors/mirror.ts';
import type { ModuleOutbound } from '../services/outside-calls/outside-calls.ts';
import type { SettingMap, SettingValues } from '../services/settings/declaration.ts';
import type { Vault } from '../services/vault/vault.ts';
import type { DoctorContext, Finding } from './finding.ts';
import type { TimelineSource } from './timeline/source.ts';

type Dependencies = Record<string, Module>;
type None = Record<never, never>;

type ExposedBy<Other extends Module> = ReturnType<NonNullable<Other['expose']>>;
type RefsOf<Other extends Module> = ReturnType<NonNullable<Other['schema']>>;

/** What the host gives a module to build its service from. */
export interface ModuleContext<Settings extends SettingMap = None, Deps = None> {
  /** What the modules that it declared expose. */
  deps: Deps;
  /** Every module that is on. */
  modules: readonly Pick<Manifest, 'name' | 'pages'>[];
  settings: SettingValues<Settings>;
  /** The settings as they are stored. `settings` may be a second behind another instance's change. */
  readSettings(transaction: Transaction): Promise<SettingValues<Settings>>;
  /** For work outside a request. Resolvers use their request's `em` and `transaction`. */
  database: Database;
  /** Undefined without REDIS_URL. Keep nothing there that may not be lost. */
  redis: ModuleRedis | undefined;
  jobs: Pick<Jobs, 'enqueue' | 'enqueueAll'>;
  /** The database's time, without a query. */
  clock: StoreClock;
  events: Pick<Events, 'topic'> & {
    /** Declares a durable consumer of this module's or another's topic. Call it in `create`. */
    consume<Data>(topic: ReadableTopic<Data>, consumer: Consumer<NoInfer<Data>>): void;
    /** Declares a group of consumers that are made at run time, and send outside. Call it in `create`. */
    forwarders(name: string, options: ForwarderOptions): Forwarders;
    /** The public topics of all modules, and their events. Not for use in `create`. */
    public: Omit<PublicEvents, 'declare'>;
  };
  /** Declares a rule chain. Call it in `create`; `name` is `<module>.<name>`. */
  chain: <Subject>(name: string, description: string) => RuleChain<Subject>;
  /** Declares a Bloom guard over a table. Call it in `create`; `name` is `<module>.<name>`. */
  guard: <Row>(name: string, options: GuardOptions<Row>) => Guard<Row>;
  /** Keeps what `load` reads in memory. Call it in `create`; `name` is `<module>.<name>`. */
  mirror: <Value>(name: string, load: (em: EntityManager) => Promise<Value>) => Mirror<Value>;
  outbound: ModuleOutbound;
  vault: Pick<Vault, 'cipher'>;
  /**
   * Logs a warning, and passes it to the modules that can reach people. It never rejects. Inside a
   * transaction pass that, so that work which rolls back alerts nobody. With `resolves` it tells of a
   * recovery, and the earlier alerts whose keys that accepts stop escalating. An alert that the database
   * cannot take just now is tried again, for as long as this instance runs.
   */
  alert: (
    key: string,
    message: string,
    transaction?: Transaction,
    options?: Pick<Alert, 'resolves'>,
  ) => Promise<void>;
  /** Aborts when the server begins to stop: whatever waits for long should give up. */
  stopping: AbortSignal;
  /** Where outside parties reach this server, without a final slash. For requests and jobs. */
  publicUrl: () => string;
  /** The environment, trimmed, with the defaults of the modules' `variables`. */
  variables: Config['variables'];
  metrics: Metrics;
  /** Traces background work of its own. Requests and jobs are traced without it. */
  tracer: ModuleTracer;
  log: Logger;
}

/** What a module's `schema` gets. */
export interface SchemaKit<Service, Refs = None> {
  builder: Builder;
  platform: Platform;
  service: Service;
  /** What the `schema` of each declared module returned. */
  refs: Refs;
}

/** An environment variable that a module reads from `context.variables`. */
export interface ModuleVariable {
  /** For the reference, and for the message if it is required and not set. */
  meaning: string;
  default?: string;
  /** A server does not start without it. */
  required?: boolean;
  /** A value that breaks it stops the start. The module still gets the text. */
  rule?: z.ZodType<unknown, string>;
  /** The module gets it as an absolute path. A test server moves its default to a temporary folder. */
  isPath?: boolean;
}

interface Manifest {
  /** Lower case, with `-` between words. */
  name: string;
  /** It runs only when BALLAST_MODULES names it. */
  offByDefault?: boolean;
  entities?: Entity[];
  migrations?: Migration[];
  /** The codes of its own top-level errors. */
  errorCodes?: ErrorCode[];
  /** Response headers that it sets, with their meanings. Pages of other origins may read these. */
  exposedHeaders?: Record<string, string>;
  /** Its environment variables, by their names. */
  variables?: Record<string, ModuleVariable>;
  /**
   * Subcommands of `ballast`, which get the project's modules, but no service or database. Modules may
   * share a group's name.
   */
  commands?(modules: readonly Module[]): Command[];
  /** The folder of its built pages, as a file URL, for the module that serves the web application. */
  pages?: URL | string;
  /** Runs before each start under `ballast dev`, with the project's modules: to build, for example. */
  beforeDev?(modules: readonly Module[]): Promise<void>;
}

interface Hooks<Service> {
  jobs?(service: Service): Job[];
  /** Starts background work, together with the jobs. An API-only instance runs neither. */
  work?(service: Service): Stoppable;
  /** Starts what every instance must do for itself, such as writing what its requests noted. */
  upkeep?(service: Service): Stoppable;
  /** Makes the module a sink for every module's alerts. */
  onAlert?(service: Service, alert: Alert, transaction: Transaction): Promise<void>;
  /** Yoga, Envelop and `aroundMutation` plugins. They see the operations of every module. */
  plugins?(service: Service): AnyPlugin[];
  routes?(service: Service): (Route | OpenRoute)[];
  /** The forms in which other services get its events, each made by `publicTopic`. */
  publicEvents?(service: Service): PublicTopic[];
  /** Its sections of the file of `ballast config`. */
  configuration?(service: Service): ConfigSection[];
  /** Its part in the answer to "what happened to this id?". */
  timeline?(service: Service): TimelineSource;
  /** What keeps the module from being ready, if anything. */
  health?(service: Service): Promise<string | undefined> | string | undefined;
  /** For `ballast doctor`, which calls no `start` and loads no mirror. Write and send nothing. */
  examine?(service: Service, examination: DoctorContext): Promise<Finding[]> | Finding[];
  /** After the migrations and the modules that it depends on, before any request or job. */
  start?(service: Service): Promise<void> | void;
  /** After the last request and job, before the modules that it depends on. */
  stop?(service: Service): Promise<void> | void;
}

/** A module as the host and its dependants see it. The object itself is the dependency token. */
export interface Module<Service = unknown, Refs = unknown, Exposed = Service>
  extends Manifest,
    Hooks<Service> {
  requires?: Dependencies;
  optional?: Dependencies;
  settings?: SettingMap;
  checkSettings?(values: SettingValues<SettingMap>): string | undefined;
  create(context: ModuleContext<SettingMap, unknown>): Service;
  expose?(service: Service): Exposed;
  schema?(kit: SchemaKit<Service, unknown>): Refs;
}

interface Definition<
  Service,
  Refs,
  Settings extends SettingMap,
  Requires extends Dependencies,
  Optional extends Dependencies,
  Exposed,
> extends Manifest,
    Hooks<NoInfer<Service>> {
  requires?: Requires;
  /** Used if they are on. */
  optional?: Optional;
  settings?: Settings;
  /** What is wrong with these values together, if anything. A change that leads there is refused. */
  checkSettings?(values: SettingValues<NoInfer<Settings>>): string | undefined;
  /** No I/O. Write it before `schema`, or TypeScript cannot infer the service. */
  create(
    context: ModuleContext<
      Settings,
      { [Name in keyof Requires]: ExposedBy<Requires[Name]> } & {
        [Name in keyof Optional]?: ExposedBy<Optional[Name]>;
      }
    >,
  ): Service;
  /** What dependants get in `deps`. Without it, they get the whole service. Write it after `create`. */
  expose?(service: NoInfer<Service>): Exposed;
  /** Adds types and fields, and returns the types that dependants may use or extend. */
  schema?(
    kit: SchemaKit<
      NoInfer<Service>,
      { [Name in keyof Requires]: RefsOf<Requires[Name]> } & {
        [Name in keyof Optional]?: RefsOf<Optional[Name]>;
      }
    >,
  ): Refs;
}

/** Declares a module, and infers the types of its settings, service and dependencies. */
export function defineModule<
  Service,
  Refs = undefined,
  Settings extends SettingMap = None,
  Requires extends Dependencies = None,
  Optional extends Dependencies = None,
  Exposed = Service,
>(
  definition: Definition<Service, Refs, Settings, Requires, Optional, Exposed>,
): Module<Service, Refs, NoInfer<Exposed>> {
  // The host builds `deps`, `refs` and `settings` from these same declarations.
  return definition as unknown as Module<Service, Refs, Exposed>;
}

import { type GraphQLSchema, printSchema } from 'graphql';
import { type OwnedRoute, openApiDocument } from '../api/openapi/document.ts';
import { openApiRoute } from '../api/openapi/route.ts';
import type { LimitSettings } from '../api/operations/limit-settings.ts';
import type { Plugin } from '../api/operations/plugin.ts';
import { checkedPlugins } from '../api/operations/plugin-check.ts';
import { assembleSchema } from '../api/schema/assemble.ts';
import type { PothosOptions } from '../api/schema/pothos-plugins.ts';
import type { OpenRoute, Route } from '../api/transport/route.ts';
import { type Config, readConfig } from '../config/config.ts';
import { requireModule } from '../core/caller.ts';
import { RuleChains } from '../core/chains.ts';
import type { ErrorCodes } from '../core/errors/fault.ts';
import { StartupError } from '../core/errors/startup-error.ts';
import { createLogger, type Logger } from '../core/logger.ts';
import { Metrics } from '../core/metrics.ts';
import { Tracer } from '../core/tracing/tracer.ts';
import { StoreClock } from '../database/clock.ts';
import { Database } from '../database/database.ts';
import { Migrator } from '../database/migrator.ts';
import { Redis } from '../database/redis/redis.ts';
import type { Entity } from '../database/store.ts';
import type { Module } from '../platform/module.ts';
import { platformModule } from '../platform/platform-module.ts';
import { Timelines } from '../platform/timeline/timelines.ts';
import { Authenticator } from '../services/access/authenticator.ts';
import { JwtVerifier } from '../services/access/oidc/verifier.ts';
import type { AccessSettings } from '../services/access/settings.ts';
import { Alerts } from '../services/alerts/alerts.ts';
import { Configuration } from '../services/configuration/configuration.ts';
import { Consumers } from '../services/consumers/consumers.ts';
import { Events } from '../services/events/events.ts';
import { PublicEvents } from '../services/events/public-events.ts';
import { Guards } from '../services/guard/guards.ts';
import { assertSoundSchedule } from '../services/jobs/cron.ts';
import type { Job } from '../services/jobs/job.ts';
import { Jobs } from '../services/jobs/jobs.ts';
import type { JobSettings } from '../services/jobs/settings.ts';
import { Mirrors } from '../services/mirrors/mirrors.ts';
import { Outbound } from '../services/outbound/outbound.ts';
import { OutsideCalls } from '../services/outside-calls/outside-calls.ts';
import { Settings } from '../services/settings/settings.ts';
import { migrationCipher } from '../services/vault/migration-cipher.ts';
import { Vault } from '../services/vault/vault.ts';
import { assertUnique, compose, dependenciesOf } from './composition.ts';
import { errorCodesOf, exposedHeadersOf } from './declared-names.ts';
import { readVariables } from './module-variables.ts';
import { type Project, projectConfigOf } from './project.ts';

function ofDependencies(module: Module, made: Map<Module, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(dependenciesOf(module)).map(([name, other]) => [name, made.get(other)]),
  );
}

/** Keeps out keys that are limited to other modules. */
function ofModule(name: string, route: Route | OpenRoute): Route | OpenRoute {
  if (route.access === 'open' || route.forAnyModule) return route;
  const handle: Route['handle'] = (request, context) => {
    requireModule(context.caller, name);
    return route.handle(request, context);
  };
  return { ...route, handle };
}

/** The modules wired to the host, with one schema. Making one does no I/O, and finds their clashes. */
export class Application {
  readonly database: Database = new Database();
  readonly clock: StoreClock = new StoreClock(this.database);
  readonly metrics: Metrics = new Metrics();
  readonly tracer: Tracer = new Tracer();
  readonly events: Events = new Events(this.database);
  readonly publicEvents: PublicEvents = new PublicEvents();
  readonly vault: Vault = new Vault();
  readonly stopping: AbortController = new AbortController();
  readonly chains: RuleChains = new RuleChains();
  readonly timelines: Timelines = new Timelines();
  readonly guards: Guards = new Guards(this);
  readonly mirrors: Mirrors = new Mirrors(this.database);
  readonly outbound: Outbound;
  readonly outsideCalls: OutsideCalls;
  readonly authenticator: Authenticator;
  readonly redis: Redis | undefined;
  readonly settings: Settings;
  readonly alerts: Alerts;
  readonly jobs: Jobs;
  readonly consumers: Consumers;
  readonly configuration: Configuration;
  readonly migrator: Migrator;
  /** In the order of their dependencies. */
  readonly modules: Module[];
  readonly entities: Entity[];
  readonly errorCodes: ErrorCodes;
  readonly exposedHeaders: string[];
  readonly limits: LimitSettings;
  readonly schema: GraphQLSchema;
  readonly declaredJobs: Job[];
  readonly routes: (Route | OpenRoute)[];
  readonly plugins: Plugin[];
  /** Set once the server listens, or when mounted by the first request. */
  listeningUrl: string | undefined;
  readonly #ownedRoutes: OwnedRoute[];
  readonly #services = new Map<Module, unknown>();

  constructor(project: Project, log: Logger, config: Config = readConfig({})) {
    const { modules, plugins = [], pothos } = projectConfigOf(project);
    const { database, clock, metrics, events, vault } = this;
    const alerts = new Alerts(database, log);
    this.alerts = alerts;
    this.outbound = new Outbound(config.outboundAllow);
    this.outsideCalls = new OutsideCalls(this, alerts, log);
    const { publicEvents, mirrors, outsideCalls: outbound } = this;
    const forwarding = { publicEvents, mirrors, outbound };
    this.consumers = new Consumers({
      database,
      clock,
      metrics,
      events,
      alerts,
      log,
      ...forwarding,
    });
    this.redis = config.redis && new Redis(config.redis, log);
    this.settings = new Settings(database, log);
    const access = (): AccessSettings => this.serviceOf(platform).accessSettings;
    const maxAgeMs = (): number => access().issuerKeysSeconds * 1000;
    const jwts =
      config.oidc &&
      new JwtVerifier(config.oidc, clock, { outbound: this.outbound, log, maxAgeMs });
    this.authenticator = new Authenticator({ database, clock, settings: access, jwts, log });
    const platform = platformModule(this, config.oidc);
    const settings = (): JobSettings => this.serviceOf(platform).jobSettings;
    this.jobs = new Jobs(
      { database, clock, alerts, settings, outbound: this.outsideCalls, tracer: this.tracer },
      metrics,
      log,
    );
    this.modules = compose([platform, ...modules]);
    this.errorCodes = errorCodesOf(this.modules);
    this.exposedHeaders = exposedHeadersOf(this.modules);
    this.entities = this.modules.flatMap(({ entities = [] }) => entities);
    this.migrator = new Migrator(
      database,
      this.modules.map(({ name, migrations = [] }) => ({ name, migrations })),
      { waitMs: config.migrationWaitSeconds * 1000, openCipher: migrationCipher(config), log },
    );
    const variables = readVariables(this.modules, config);
    const exposed = new Map<Module, unknown>();
    for (const module of this.modules) {
      const service = module.create({
        deps: ofDependencies(module, exposed),
        modules: this.modules,
        settings: this.settings.declare(module),
        readSettings: (transaction) => this.settings.read(transaction, module.name),
        database,
        redis: this.redis,
        jobs: this.jobs,
        clock: this.clock,
        events: {
          topic: (name, options) => events.topic(name, options),
          consume: (topic, consumer) => this.consumers.declare(module.name, topic, consumer),
          forwarders: (name, options) =>
            this.consumers.declareForwarders(module.name, name, options),
          public: this.publicEvents,
        },
        chain: (name, description) => this.chains.declare(name, description),
        guard: (name, options) => this.guards.declare(name, options),
        mirror: (name, load) => this.mirrors.declare(name, load),
        outbound: this.outsideCalls,
        vault,
        alert: (key, message, transaction, options) =>
          alerts.raise({ ...options, module: module.name, key, message }, transaction),
        stopping: this.stopping.signal,
        publicUrl: () => config.publicUrl ?? this.#whereItListens(config),
        variables,
        metrics,
        tracer: this.tracer,
        log: log.child({ module: module.name }),
      });
      this.#services.set(module, service);
      exposed.set(module, module.expose ? module.expose(service) : service);
      if (module.timeline) this.timelines.add(module.name, module.timeline(service));
      if (module.onAlert) alerts.sinks.push(module.onAlert.bind(module, service));
    }
    for (const module of this.modules) {
      const topics = module.publicEvents?.(this.serviceOf(module)) ?? [];
      for (const topic of topics) this.publicEvents.declare(module.name, topic);
    }
    this.limits = this.serviceOf(platform).limits;
    this.schema = this.#assembleSchema(pothos);
    this.declaredJobs = this.#collect(
      'job',
      (module, service) => module.jobs?.(service),
      ({ name }) => name,
    );
    for (const job of this.declaredJobs) assertSoundSchedule(job);
    const sections = this.#collect(
      'configuration section',
      (module, service) =>
        module.configuration?.(service).map((section) => ({ module: module.name, section })),
      ({ section }) => section.name,
    );
    this.configuration = new Configuration(this.settings, sections);
    this.plugins = [
      ...checkedPlugins('the configuration', plugins),
      ...this.modules.flatMap((module) =>
        checkedPlugins(module.name, module.plugins?.(this.serviceOf(module)) ?? []),
      ),
    ];
    const description = openApiRoute(
      () => this.describeRoutes(),
      () => new URL(config.publicUrl ?? this.#whereItListens(config)).pathname,
    );
    this.#ownedRoutes = this.#collect(
      'route',
      (module, service) =>
        [...(module === platform ? [description] : []), ...(module.routes?.(service) ?? [])].map(
          (route) => ({ owner: module.name, route: ofModule(module.name, route) }),
        ),
      ({ route }) => `${route.method} ${route.path.replaceAll(/\{.*?\}/g, '{}')}`,
    );
    this.routes = this.#ownedRoutes.map(({ route }) => route);
  }

  describeRoutes(): object {
    return openApiDocument(this.#ownedRoutes);
  }

  serviceOf<Service>(module: Module<Service, unknown, unknown>): Service {
    if (!this.#services.has(module)) throw new StartupError(`The module ${module.name} is not on.`);
    return this.#services.get(module) as Service;
  }

  #whereItListens({ role }: Config): string {
    if (role === 'workers') {
      throw new StartupError("Workers do not know the API's address: set BALLAST_PUBLIC_URL.");
    }
    if (this.listeningUrl) return this.listeningUrl;
    throw new Error(
      "The server's address is not known yet: ask in a request or a job, or set BALLAST_PUBLIC_URL.",
    );
  }

  #assembleSchema(pothos: PothosOptions | undefined): GraphQLSchema {
    const made = new Map<Module, unknown>();
    return assembleSchema(
      this.modules.map((module) => ({
        owner: module.name,
        add: (builder, platform) => {
          const kit = { builder, platform, service: this.serviceOf(module) };
          made.set(module, module.schema?.({ ...kit, refs: ofDependencies(module, made) }));
        },
      })),
      pothos,
    );
  }

  #collect<Item>(
    what: string,
    itemsOf: (module: Module, service: unknown) => Item[] | undefined,
    nameOf: (item: Item) => string,
  ): Item[] {
    const owned = this.modules.flatMap((module) =>
      (itemsOf(module, this.serviceOf(module)) ?? []).map((item) => ({ owner: module.name, item })),
    );
    assertUnique(
      what,
      owned.map(({ owner, item }) => [owner, nameOf(item)]),
    );
    return owned.map(({ item }) => item);
  }
}

/** The sorted SDL of the platform with these modules. */
export function printModuleSchema(project: Project): string {
  return `${printSchema(new Application(project, createLogger('silent')).schema)}\n`;
}

/** The OpenAPI document of the platform with these modules. */
export function printOpenApi(project: Project): string {
  const document = new Application(project, createLogger('silent')).describeRoutes();
  return `${JSON.stringify(document, null, 2)}\n`;
}

/** The JSON Schema of the configuration file, for the platform with these modules. */
export function printConfigSchema(project: Project): string {
  const { jsonSchema } = new Application(project, createLogger('silent')).configuration;
  return `${JSON.stringify(jsonSchema, null, 2)}\n`;
}

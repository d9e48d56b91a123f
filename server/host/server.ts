import { setTimeout as sleep } from 'node:timers/promises';
import { Admission } from '../api/operations/admission.ts';
import { Subscriptions } from '../api/operations/subscriptions.ts';
import { Endpoints } from '../api/transport/endpoints.ts';
import { listen } from '../api/transport/listener.ts';
import { Origins } from '../api/transport/origins.ts';
import type { Config } from '../config/config.ts';
import { publishAddress } from '../config/data-folder.ts';
import { assertSecretsConfigured, loadSecrets } from '../config/secrets.ts';
import { createLogger, type Logger } from '../core/logger.ts';
import { type Stoppable, stopAll } from '../core/loop.ts';
import { withTraceFields } from '../core/tracing/log-fields.ts';
import { addDatabaseMetrics } from '../database/metrics.ts';
import type { UpOptions } from '../database/migrator.ts';
import { watchKeyOrders } from '../services/access/key-orders.ts';
import { unlockVault } from '../services/vault/unlock.ts';
import { Application } from './application.ts';
import { assertVariablesSet } from './module-variables.ts';
import { type Project, withModulesOn } from './project.ts';

export interface Instance {
  application: Application;
  log: Logger;
  /** Where the admin token is kept, unless it came from the environment. */
  adminTokenFile: string | undefined;
  /** Call it before `stop`, behind a balancer: `/readyz` says 503, and all else is served on. */
  drain(): Promise<void>;
  /** Finishes what was accepted, then lets go of everything. */
  stop(): Promise<void>;
}

/** What `startServer` returns: its `url`, `drain` and `stop`. */
export interface RunningServer extends Instance {
  /** Without a path. */
  url: string;
}

/** How requests reach an instance: on a port of its own, or through another program's server. */
interface Binding<Opened> {
  prefix: string;
  open(endpoints: Endpoints): Opened | Promise<Opened>;
}

async function problemsOf(application: Application): Promise<string[]> {
  const { store } = application.database;
  if (!store.isReachable()) return ['the database is unreachable'];
  if (store.troubles?.has('read_only')) return ['the database is read-only'];
  const problems = await Promise.all(
    application.modules.map(async (module) => {
      const problem = await module.health?.(application.serviceOf(module));
      return problem ? [`${module.name}: ${problem}`] : [];
    }),
  );
  return problems.flat();
}

export async function startInstance<Opened extends Stoppable & { url?: string }>(
  config: Config,
  project: Project,
  binding: Binding<Opened>,
  migrations: UpOptions = {},
): Promise<[Instance, Opened]> {
  const log = createLogger(config.logLevel);
  const application = new Application(
    withModulesOn(project, config.modules),
    withTraceFields(log),
    config,
  );
  assertVariablesSet(application.modules, config);
  assertSecretsConfigured(config);
  const { database, authenticator, metrics, jobs, declaredJobs, schema, routes, limits } =
    application;
  const admission = new Admission(limits);
  const subscriptions = new Subscriptions(limits);
  const endpoints = new Endpoints({
    prefix: binding.prefix,
    servesApi: config.role !== 'workers',
    schema,
    routes,
    origins: new Origins(config.corsOrigins, config.publicUrl, application.exposedHeaders),
    errorCodes: application.errorCodes,
    plugins: application.plugins,
    database,
    authenticator,
    admission,
    subscriptions,
    metrics,
    tracer: application.tracer,
    currentCursor: () => application.events.currentCursor(),
    log,
    problems: () => problemsOf(application),
  });
  metrics.gauge('running_requests', 'Requests under way.', () => admission.running);
  metrics.gauge('subscriptions', 'Open subscriptions.', () => subscriptions.count);
  addDatabaseMetrics(metrics, database);

  // Undone in reverse order: at once if a later step fails, else by stop().
  await using started = new AsyncDisposableStack();
  if (config.tracing) {
    // Imported on demand: a server that does not trace should not load the SDK.
    const { startTracing } = await import('../services/tracing/sdk.ts');
    started.adopt(startTracing(application, config.tracing, log), (tracing) => tracing.stop());
  }
  await database.open(config, application.entities, log);
  started.defer(() => database.store.close());
  const { redis } = application;
  if (redis) {
    await redis.open();
    started.defer(() => redis.close());
    metrics.gauge('redis_up', '1 while Valkey or Redis is connected.', () =>
      Number(redis.isReachable()),
    );
  }
  const secrets = loadSecrets(config);
  authenticator.acceptAdminToken(secrets.adminToken);
  await application.migrator.up({
    ...migrations,
    onApplied: ({ module, name }) => log.debug({ module, migration: name }, 'migration applied'),
  });
  started.defer(() => application.outbound.close());
  const stopLater = (work: Stoppable): void => started.defer(() => work.stop());
  stopLater(await unlockVault(application, secrets.secretKey, config.dataDir, log));
  stopLater(await application.clock.start(log));
  stopLater(await application.settings.start());
  stopLater(await application.events.start(log));
  stopLater(await application.mirrors.start(log));
  stopLater(subscriptions.watch(authenticator, log));
  started.defer(() => jobs.close());
  await jobs.open(declaredJobs);
  stopLater(await application.clock.watchSteps(log));
  stopLater(await application.outsideCalls.start());
  await application.consumers.open();
  for (const module of application.modules) {
    await module.start?.(application.serviceOf(module));
    started.defer(() => module.stop?.(application.serviceOf(module)));
  }
  stopLater(application.alerts.start());
  stopLater(application.guards.start(log));
  const workers: Stoppable[] = [{ stop: () => jobs.stopWork() }];
  started.defer(() => stopAll(workers));
  stopLater(await endpoints.startPlugins());
  const opened = await binding.open(endpoints);
  stopLater(opened);
  application.listeningUrl = opened.url;
  if (!database.isShared) {
    if (opened.url) started.use(publishAddress(config.dataDir, opened.url));
    workers.push(watchKeyOrders(database, config.dataDir, log));
  }
  const works = config.role !== 'api';
  if (works) {
    jobs.work(declaredJobs);
    workers.push(application.consumers.work());
  }
  for (const module of application.modules) {
    const service = application.serviceOf(module);
    if (module.upkeep) workers.push(module.upkeep(service));
    if (module.work && works) workers.push(module.work(service));
  }

  const running = started.move();
  let stopped: Promise<void> | undefined;
  const instance: Instance = {
    application,
    log,
    adminTokenFile: secrets.adminTokenFile,
    async drain() {
      endpoints.drain();
      await sleep(config.drainSeconds * 1000);
    },
    stop() {
      application.stopping.abort();
      stopped ??= running.disposeAsync();
      return stopped;
    },
  };
  return [instance, opened];
}

/** Runs those of the project's modules that the configuration turns on. Several may run in one process. */
export function startServer(config: Config, project: Project): Promise<RunningServer> {
  return startListening(config, project, {});
}

/** `startServer` for the commands, which have a say in its migrations. */
export async function startListening(
  config: Config,
  project: Project,
  migrations: UpOptions,
): Promise<RunningServer> {
  const open = (endpoints: Endpoints): ReturnType<typeof listen> =>
    listen(endpoints, config.host, config.port);
  const [instance, { url }] = await startInstance(
    config,
    project,
    { prefix: '', open },
    migrations,
  );
  return { ...instance, url };
}

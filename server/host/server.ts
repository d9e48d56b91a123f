import { Admission } from '../operations/admission.ts';
import { Subscriptions } from '../operations/subscriptions.ts';
import { Listener } from '../transport/listener.ts';
import { Origins } from '../transport/origins.ts';
import { unlockVault } from '../vault/unlock.ts';
import { Application } from './application.ts';
import { selectModules } from './composition.ts';
import type { Config } from './config.ts';
import { publishAddress } from './data-folder.ts';
import { createLogger, type Logger } from './logger.ts';
import { type Stoppable, stopAll } from './loop.ts';
import type { Module } from './module.ts';
import { assertSecretsConfigured, loadSecrets } from './secrets.ts';

export interface RunningServer {
  /** Without a path. */
  url: string;
  application: Application;
  log: Logger;
  /** Where the admin token is kept, unless it came from the environment. */
  adminTokenFile: string | undefined;
  /** Finishes what was accepted, then lets go of everything. */
  stop(): Promise<void>;
}

async function problemsOf(application: Application): Promise<string[]> {
  if (!application.database.store.isReachable()) return ['the database is unreachable'];
  const problems = await Promise.all(
    application.modules.map(async (module) => {
      const problem = await module.health?.(application.serviceOf(module));
      return problem ? [`${module.name}: ${problem}`] : [];
    }),
  );
  return problems.flat();
}

/** Runs those of `modules` that the configuration turns on. Several may run in one process. */
export async function startServer(
  config: Config,
  modules: readonly Module[],
): Promise<RunningServer> {
  const log = createLogger(config.logLevel);
  const application = new Application(selectModules(modules, config.modules), log, config);
  assertSecretsConfigured(config);
  const { database, authenticator, metrics, jobs, declaredJobs, schema, routes, limits } =
    application;
  const admission = new Admission(limits);
  const subscriptions = new Subscriptions(limits);
  const listener = new Listener({
    schema,
    routes,
    origins: new Origins(config.corsOrigins, config.publicUrl),
    plugins: application.plugins,
    database,
    authenticator,
    admission,
    subscriptions,
    metrics,
    log,
    problems: () => problemsOf(application),
  });
  metrics.gauge('running_requests', 'Requests under way.', () => admission.running);
  metrics.gauge('subscriptions', 'Open subscriptions.', () => subscriptions.count);
  metrics.gauge('database_up', '1 while the database answers.', () =>
    Number(database.store.isReachable()),
  );

  // Undone in reverse order: at once if a later step fails, else by stop().
  await using started = new AsyncDisposableStack();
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
  for (const { module, name } of await application.migrator.up()) {
    log.debug({ module, migration: name }, 'migration applied');
  }
  started.defer(() => application.outbound.close());
  const stopLater = (work: Stoppable): void => started.defer(() => work.stop());
  stopLater(await unlockVault(application, secrets.secretKey, config.dataDir, log));
  stopLater(await application.clock.start(log));
  stopLater(await application.settings.start());
  stopLater(await application.events.start(log));
  for (const mirror of application.mirrors) stopLater(await mirror.start(log));
  stopLater(subscriptions.watch(authenticator, log));
  started.defer(() => jobs.close());
  await jobs.open(declaredJobs);
  for (const module of application.modules) {
    await module.start?.(application.serviceOf(module));
    started.defer(() => module.stop?.(application.serviceOf(module)));
  }
  stopLater(application.guards.start(log));
  const workers: Stoppable[] = [{ stop: () => jobs.stopWork() }];
  started.defer(() => stopAll(workers));
  const url = await listener.listen(config.host, config.port);
  started.defer(() => listener.stop());
  application.listeningUrl = url;
  if (!database.isShared) started.use(publishAddress(config.dataDir, url));
  jobs.work(declaredJobs);
  for (const module of application.modules) {
    if (module.work) workers.push(module.work(application.serviceOf(module)));
  }

  const running = started.move();
  let stopped: Promise<void> | undefined;
  return {
    url,
    application,
    log,
    adminTokenFile: secrets.adminTokenFile,
    stop() {
      application.stopping.abort();
      stopped ??= running.disposeAsync();
      return stopped;
    },
  };
}

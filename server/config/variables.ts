// What docs/reference.md says of each environment variable. config.ts has their rules.

export interface Variable {
  /** Markdown, with links from docs/. */
  meaning: string;
  /** What holds while it is not set. */
  unset: string;
}

const GENERATED = 'generated; required with `DATABASE_URL`';

const SERVER: Record<string, Variable> = {
  HOST: { meaning: 'the address at which it listens', unset: '`127.0.0.1`' },
  PORT: { meaning: 'its port; 0 takes any free one', unset: '`4000`' },
  BALLAST_ROLE: {
    meaning: 'the [role](operations.md#roles) of this instance: `all`, `api` or `workers`',
    unset: '`all`',
  },
  BALLAST_DRAIN_SECONDS: {
    meaning:
      'how long it [goes on serving](operations.md#restarts) after SIGTERM, with 503 from `/readyz`; 0 to 600',
    unset: '`5`; `0` for workers and on the embedded database',
  },
  BALLAST_PUBLIC_URL: {
    meaning:
      'its address as outside parties reach it, for callbacks and pay pages; it may have a path',
    unset: 'where it listens',
  },
  DATABASE_URL: { meaning: 'PostgreSQL 15 or newer, in UTF-8', unset: 'the embedded database' },
  BALLAST_DATABASE_CONNECTIONS: {
    meaning: 'the most connections that an instance opens to PostgreSQL, from 8 to 1000',
    unset: '`23`',
  },
  BALLAST_MIGRATION_WAIT_SECONDS: {
    meaning:
      'how long a migration [goes on trying](migrations.md#while-the-servers-run) for a lock; 1 to 86400',
    unset: '`300`',
  },
  REDIS_URL: {
    meaning:
      '[Valkey, or Redis 7 or newer](architecture.md#valkey-or-redis): `redis://user:password@host:6379/0`, or `rediss://` for TLS',
    unset: 'none',
  },
  BALLAST_DATA_DIR: {
    meaning: 'the folder of the embedded database and generated secrets',
    unset: '`./.ballast`',
  },
  BALLAST_ADMIN_TOKEN: {
    meaning: 'the first ADMIN token, 32 characters or more',
    unset: GENERATED,
  },
  BALLAST_SECRET_KEY: {
    meaning:
      '64 hex digits that encrypt stored secrets: no [backup](backup.md) holds it, and a restore needs it; it can be [rotated](access.md#rotating-the-secret-key)',
    unset: GENERATED,
  },
  BALLAST_CONFIG: {
    meaning: 'the path of `ballast.config.ts`, which lists the modules',
    unset: 'that of the working folder, else the bundled modules',
  },
  BALLAST_MODULES: {
    meaning: 'the modules to run, with commas; each needs those that it requires',
    unset: 'all but those that are `offByDefault`',
  },
  BALLAST_OUTBOUND_ALLOW: {
    meaning:
      'private or loopback CIDRs that [outside calls](architecture.md#outside-calls) may reach, with commas',
    unset: 'none',
  },
  BALLAST_CORS_ORIGINS: {
    meaning: 'the [other origins](access.md#browsers) whose pages may call the API, with commas',
    unset: 'none',
  },
  BALLAST_LOG_LEVEL: { meaning: '`debug`, `info`, `warn`, `error` or `silent`', unset: '`info`' },
};

const COMPANY_LOGIN: Record<string, Variable> = {
  BALLAST_OIDC_ISSUER: {
    meaning: 'the [OIDC issuer](access.md#oidc), exactly as tokens have it in `iss`',
    unset: 'JWTs are refused',
  },
  BALLAST_OIDC_AUDIENCE: { meaning: 'what `aud` must include', unset: 'required with an issuer' },
  BALLAST_OIDC_ROLE_CLAIM: {
    meaning:
      "the claim with a person's roles or groups, such as `groups`, `scope` or `realm_access.roles`",
    unset: '`roles`',
  },
  BALLAST_OIDC_ROLES: {
    meaning: 'which of its values give a role: `staff=VIEWER,ops=OPERATOR`',
    unset: "the roles' own names",
  },
  BALLAST_OIDC_TENANTS_CLAIM: {
    meaning:
      "the claim with a person's tenants, without which a token sees nothing; or `*` if nobody is limited",
    unset: '`tenants`',
  },
  BALLAST_OIDC_CLIENT_ID: { meaning: 'a public client, for `/auth/config`', unset: 'none' },
  BALLAST_OIDC_SCOPES: { meaning: 'what that client asks for', unset: '`openid profile email`' },
};

const TRACING: Record<string, Variable> = {
  OTEL_EXPORTER_OTLP_ENDPOINT: {
    meaning:
      'the collector that gets [traces](tracing.md), such as `http://collector:4318`; `/v1/traces` is added',
    unset: 'no tracing',
  },
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: {
    meaning: 'the whole URL instead. The next four also have a form with `TRACES_`, which wins',
    unset: 'the one above',
  },
  OTEL_EXPORTER_OTLP_PROTOCOL: {
    meaning: '`http/protobuf` or `http/json`',
    unset: '`http/protobuf`',
  },
  OTEL_EXPORTER_OTLP_HEADERS: {
    meaning: 'headers for the collector: `name=value,name=value`',
    unset: 'none',
  },
  OTEL_EXPORTER_OTLP_COMPRESSION: { meaning: '`gzip` or `none`', unset: '`none`' },
  OTEL_EXPORTER_OTLP_TIMEOUT: {
    meaning: 'milliseconds for one export, with its retries',
    unset: '`10000`',
  },
  OTEL_TRACES_EXPORTER: {
    meaning:
      '`otlp`, `console` or `none`; `otlp` without an endpoint means `http://localhost:4318`',
    unset: '`otlp` with an endpoint, else `none`',
  },
  OTEL_SDK_DISABLED: {
    meaning: '`true` turns tracing off, whatever else is set',
    unset: '`false`',
  },
  OTEL_SERVICE_NAME: { meaning: "the service's name in traces", unset: '`ballast`' },
  OTEL_RESOURCE_ATTRIBUTES: {
    meaning: 'more facts about the instance: `name=value,name=value`',
    unset: 'none',
  },
  OTEL_TRACES_SAMPLER: {
    meaning:
      'the [sampler](tracing.md#sampling): `always_on`, `always_off` or `traceidratio`, each also with `parentbased_` before it',
    unset: '`parentbased_always_on`',
  },
  OTEL_TRACES_SAMPLER_ARG: { meaning: 'the ratio, from 0 to 1', unset: '`1`' },
  OTEL_PROPAGATORS: {
    meaning: "`none` ignores callers' `traceparent`; any other list must include `tracecontext`",
    unset: '`tracecontext`',
  },
  OTEL_BSP_SCHEDULE_DELAY: {
    meaning: 'the most milliseconds that a span waits for its batch',
    unset: '`5000`',
  },
  OTEL_BSP_MAX_EXPORT_BATCH_SIZE: { meaning: 'the most spans in a batch', unset: '`512`' },
  OTEL_BSP_MAX_QUEUE_SIZE: {
    meaning: 'the most spans that wait; further ones are dropped',
    unset: '`2048`',
  },
};

const COMMANDS: Record<string, Variable> = {
  BALLAST_URL: {
    meaning: 'the server that a [command](files.md) talks to',
    unset: "the data folder's, else `HOST` and `PORT`",
  },
  BALLAST_TOKEN: {
    meaning: 'the token that it sends',
    unset: "`BALLAST_ADMIN_TOKEN`, else the data folder's",
  },
  BALLAST_NEW_SECRET_KEY: {
    meaning: 'the key that `secret-key rotate` changes to',
    unset: "generated, if the old key is the data folder's",
  },
  BALLAST_CACHE_DIR: {
    meaning: 'where the launcher keeps programs from conda-forge',
    unset: '`ballast` in `XDG_CACHE_HOME` or `~/.cache`; `/var/cache/ballast` for root',
  },
};

export const VARIABLES: Record<string, Record<string, Variable>> = {
  'The server': SERVER,
  'Company login': COMPANY_LOGIN,
  Tracing: TRACING,
  Commands: COMMANDS,
  'The testing kit': {
    TEST_DATABASE_URL: {
      meaning: 'a PostgreSQL on which [test servers](extending.md#the-testing-kit) make databases',
      unset:
        'the embedded database; a [fault test](fault-tests.md#postgresql) starts an installed PostgreSQL',
    },
    BALLAST_TEST_SEED: {
      meaning: 'the seed of a [fault test](fault-tests.md#a-failure), from 0 to 4294967295',
      unset: "the test's own, else a random one",
    },
  },
};

export const VARIABLE_NAMES: string[] = Object.values(VARIABLES).flatMap(Object.keys).sort();

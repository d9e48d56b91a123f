import type { Migration } from '../../server/database/migrator.ts';

// Migrations that run together have one time.
const IS_UPGRADE = `exists (select from platform_migration where applied_at <> now()::timestamptz(3))`;

// Its connections have these names, unless DATABASE_URL gives another, and one of them listens.
const REFUSE_OLD_INSTANCES = `
  do $$ begin
    if ${IS_UPGRADE} and exists (
      select from pg_stat_activity
      where datname = current_database() and (
        query = 'listen ballast_events'
        or application_name in ('ballast', 'ballast-watchdog', 'ballast-listener')
          and application_name <> current_setting('application_name'))
    ) then
      raise 'an instance of Ballast 0.1.0 is connected to this database, so stop them all and try again';
    end if;
  end $$`;

// From the catalogue, which needs no right on the other schema.
const hasTable = (name: string, schemaCondition: string): string => `exists (
  select from pg_class join pg_namespace as space on space.oid = relnamespace
  where relname = '${name}' and nspname ${schemaCondition})`;
const HAS_SHARED_JOBS = hasTable('job', `= 'pgboss'`);

// The only deployment of a database keeps pg-boss's own schema, so that its jobs need not move.
const CHOOSE_SCHEMA = `
  insert into platform_job_schema (name) select case
    when not ${hasTable('platform_migration', '<> current_schema()')}
      and (${IS_UPGRADE} or not ${HAS_SHARED_JOBS}) then 'pgboss'
    when current_schema() ~ '^[a-z0-9_]{1,40}$' then 'pgboss_' || current_schema()
    else 'pgboss_' || left(md5(current_schema()), 12) end`;

// A shared job does not say whose it is, so each deployment takes a copy. Jobs are safe to repeat.
const INHERIT_JOBS = `
  do $$ begin
    if ${IS_UPGRADE} and ${HAS_SHARED_JOBS} and (select name from platform_job_schema) <> 'pgboss' then
      insert into platform_inherited_job (id, name, job)
      select id, name, to_jsonb(job) from pgboss.job
      where policy = 'standard' and state not in ('completed', 'cancelled');
    end if;
  end $$`;

const RETURN_JOBS = `
  do $$ declare own text := (select name from platform_job_schema); begin
    if own <> 'pgboss' and ${HAS_SHARED_JOBS} and ${hasTable('job', '= own')} then
      execute format(
        'insert into pgboss.job select (jsonb_populate_record(null::pgboss.job, to_jsonb(job))).*
         from %I.job where policy = ''standard'' and state in (''created'', ''retry'', ''active'')
           and name in (select name from pgboss.queue) on conflict do nothing', own);
    end if;
  end $$`;

export const ownJobSchema: Migration = {
  name: '0005-own-job-schema',
  // 0.1.0 would run other deployments' jobs, and ignore the rules that later migrations add.
  breaking: true,
  up: [
    REFUSE_OLD_INSTANCES,
    'create table platform_job_schema (name text primary key)',
    'create table platform_inherited_job (id uuid primary key, name text not null, job jsonb not null)',
    CHOOSE_SCHEMA,
    INHERIT_JOBS,
  ],
  down: [RETURN_JOBS, 'drop table platform_inherited_job', 'drop table platform_job_schema'],
};

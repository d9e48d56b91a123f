/** What keeps vacuum from removing dead rows, so that rows which change often get slower. */
export interface OldSnapshot {
  /** Such as `session 4711`. */
  holder: string;
  /** How many transactions have begun since. */
  transactions: number;
  /** 0 where the server does not show it, as for another user's session. */
  seconds: number;
}

/** No row if nothing holds vacuum back. Vacuum's own snapshots do not. */
export const OLDEST_SNAPSHOT = `
  select holder, transactions, coalesce(extract(epoch from now() - since), 0)::float8 as seconds
  from (
    select 'session ' || pid, greatest(age(backend_xmin), age(backend_xid)), xact_start
    from pg_stat_activity
    where (datname = current_database() or datname is null) and pid <> pg_backend_pid()
      and pid not in (select pid from pg_stat_progress_vacuum)
    union all
    select 'replication slot ' || slot_name, age(xmin), null from pg_replication_slots
    union all
    select 'prepared transaction ' || gid, age(transaction), prepared
    from pg_prepared_xacts where database = current_database()
  ) as held(holder, transactions, since)
  where transactions is not null order by transactions desc, since limit 1`;

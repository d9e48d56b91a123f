import type { Migration } from '../../server/index.ts';
import { limiterWindows } from './0001-limiter-windows.ts';
import { limiterClock } from './0004-limiter-clock.ts';

/** Answers one ask. Where not all are within the limits, it also tells each window's room. */
const ANSWER_ASK = `
create function gateway_limiter_ask(
  inout windows gateway_limiter_window[], ask jsonb, rules jsonb, now_ms bigint, amnesia_until bigint,
  out granted bigint, out within_limits bigint, out retry_ms bigint, out shortage bigint[]
) language plpgsql as $$
declare
  lane constant text := ask->>'lane';
  wanted constant bigint := ask->'count';
  claims constant jsonb := ask->'claims';
  last_claim constant int := jsonb_array_length(claims) - 1;
  slack_ms constant bigint := rules->'paceSlackMs';
  w gateway_limiter_window;
  claim jsonb;
  is_high boolean;
  pace_ms float8;
  room float8;
  rooms float8[];
  gives_way boolean[];
  taken bigint;
  ends bigint;
  excess bigint;
  normal_excess bigint;
  wait_ms bigint;
  observed_wait_ms bigint := 0;
begin
  granted := wanted;
  within_limits := wanted;
  retry_ms := 0;

  for i in 0..last_claim loop
    claim := claims->i;
    w := windows[i + 1];
    gives_way[i] := false;
    if w.marks <> '{}' then
      w.marks := w.marks - lane;
      windows[i + 1] := w;
      gives_way[i] := jsonb_path_exists(w.marks, 'strict $.* ? (@[0] > $priority)', claim);
    end if;
    if (ask->'exempt')::boolean then
      room := wanted;
    elsif gives_way[i] or now_ms < w.blocked_until or now_ms < amnesia_until then
      room := 0;
    else
      room := (claim->'limit')::bigint - w.normal - w.high;
      if claim->'priority' <> rules->'high' then
        room := least(room, (claim->'normalLimit')::bigint - w.normal);
      end if;
      pace_ms := claim->'paceMs';
      if pace_ms > 0 then
        room := least(room, floor((now_ms - greatest(w.next_beat, now_ms - slack_ms)) / pace_ms) + 1);
      end if;
    end if;
    rooms[i] := greatest(room, 0);
    within_limits := least(within_limits, rooms[i]);
    if (claim->'enforced')::boolean then granted := least(granted, rooms[i]); end if;
  end loop;

  for i in 0..last_claim loop
    claim := claims->i;
    w := windows[i + 1];
    is_high := claim->'priority' = rules->'high';
    pace_ms := claim->'paceMs';
    taken := case when (claim->'enforced')::boolean then granted else within_limits end;
    if taken > 0 then
      ends := now_ms + (claim->'holdMs')::bigint;
      if ends > now_ms then
        insert into gateway_limiter_run as run
        values (w.key, ends, taken * (not is_high)::int, taken * is_high::int)
        on conflict (key, expires_at) do update
          set normal = run.normal + excluded.normal, high = run.high + excluded.high;
        if is_high then w.high := w.high + taken; else w.normal := w.normal + taken; end if;
        w.earliest := least(w.earliest, ends);
        w.idle_at := greatest(w.idle_at, ends);
      end if;
      if pace_ms > 0 then
        w.next_beat := greatest(w.next_beat, now_ms - slack_ms) + taken * pace_ms;
      end if;
      windows[i + 1] := w;
    end if;

    continue when within_limits = wanted;
    continue when case when (claim->'enforced')::boolean
      then granted = wanted or rooms[i] > granted
      else within_limits = granted or rooms[i] > within_limits end;
    wait_ms := greatest(
      1, w.blocked_until - now_ms, amnesia_until - now_ms,
      case when pace_ms > 0 then ceil(w.next_beat - now_ms)::bigint end,
      case when gives_way[i] then (rules->'yieldRetryMs')::bigint end);
    excess := w.normal + w.high - (claim->'limit')::bigint + 1;
    normal_excess := case when is_high then 0 else w.normal - (claim->'normalLimit')::bigint + 1 end;
    if excess > 0 or normal_excess > 0 then
      wait_ms := greatest(
        wait_ms, gateway_limiter_wait(w, excess, normal_excess, now_ms, (rules->'maxRetryMs')::bigint));
    end if;
    if (claim->'enforced')::boolean then
      retry_ms := greatest(retry_ms, wait_ms);
    else
      observed_wait_ms := greatest(observed_wait_ms, wait_ms);
    end if;
  end loop;

  if within_limits < wanted then shortage := rooms::bigint[] || observed_wait_ms; end if;
  if granted >= (ask->'waitingUpTo')::bigint then return; end if;
  ends := now_ms + retry_ms + (rules->'waiterGraceMs')::bigint;
  for i in 0..last_claim loop
    claim := claims->i;
    continue when not (claim->'enforced')::boolean;
    w := windows[i + 1];
    w.marks := w.marks || jsonb_build_object(lane, jsonb_build_array(claim->'priority', ends));
    w.idle_at := greatest(w.idle_at, ends);
    windows[i + 1] := w;
    exit when rooms[i] = granted;
  end loop;
end $$`;

/** One round. Its plans are kept, so one made while a table was still small must not be a scan. */
const DECIDE = `
create or replace function gateway_limiter_decide(keys text[], round jsonb) returns text language plpgsql
set plan_cache_mode = force_generic_plan set enable_seqscan = off set enable_bitmapscan = off
set enable_hashjoin = off set enable_mergejoin = off
as $$
declare
  rules constant jsonb := round - '{returns,blocks,asks}'::text[];
  asks constant jsonb := round->'asks';
  windows gateway_limiter_window[] := '{}';
  w gateway_limiter_window;
  any_new boolean := false;
  now_ms bigint;
  amnesia_ends bigint;
  gone record;
  claims jsonb;
  own gateway_limiter_window[];
  decision record;
  answer bigint[];
begin
  -- The keys come sorted, so two rounds never wait for each other.
  for place in 1..cardinality(keys) loop
    select * into w from gateway_limiter_window where key = keys[place] for update;
    if not found then
      insert into gateway_limiter_window values (keys[place], 0, 0, 0, 0, 0, '{}', 0, 0)
      on conflict (key) do update set key = excluded.key returning * into w;
      any_new := true;
    end if;
    windows[place] := w;
  end loop;

  -- Read after the locks: a round that waited must not date its slots from before the wait.
  now_ms := coalesce((rules->'clock')::bigint, floor(extract(epoch from clock_timestamp()) * 1000));

  select amnesia_until into amnesia_ends from gateway_limiter_marker where id;
  if not found then
    insert into gateway_limiter_marker values (true, now_ms + (rules->'amnesiaMs')::bigint)
    on conflict (id) do update set id = true returning amnesia_until into amnesia_ends;
  elsif amnesia_ends > now_ms + (rules->'amnesiaMs')::bigint then
    amnesia_ends := now_ms + (rules->'amnesiaMs')::bigint;
    update gateway_limiter_marker set amnesia_until = amnesia_ends;
  end if;

  for place in 1..cardinality(keys) loop
    w := windows[place];
    if w.decided_at > now_ms then w := gateway_limiter_move_back(w, w.decided_at - now_ms); end if;
    if w.earliest <= now_ms then
      with expired as (
        delete from gateway_limiter_run
        where key = w.key and expires_at between w.earliest and now_ms returning normal, high
      )
      select w.normal - coalesce(sum(normal), 0), w.high - coalesce(sum(high), 0)
      into w.normal, w.high from expired;
      w.earliest := now_ms + 1;
    end if;
    if w.marks <> '{}' then
      select coalesce(jsonb_object_agg(key, value), '{}') into w.marks
      from jsonb_each(w.marks) where (value->1)::bigint > now_ms;
    end if;
    windows[place] := w;
  end loop;

  if round->'returns' <> '[]' then
    for gone in
      with freed as (
        update gateway_limiter_run as run
        set normal = run.normal - held.normal, high = run.high - held.high
        from jsonb_to_recordset(round->'returns')
          as back(place int, expires bigint, normal bigint, high bigint),
        lateral (
          select ctid, least(normal, back.normal) as normal, least(high, back.high) as high
          from gateway_limiter_run where key = keys[back.place] and expires_at = back.expires limit 1
        ) as held
        where run.ctid = held.ctid
        returning back.place, held.normal, held.high
      )
      select place, sum(normal) as normal, sum(high) as high from freed group by place
    loop
      w := windows[gone.place];
      w.normal := w.normal - gone.normal;
      w.high := w.high - gone.high;
      windows[gone.place] := w;
    end loop;
  end if;

  for i in 0..jsonb_array_length(round->'blocks') - 1 loop
    w := windows[(round->'blocks'->i->'place')::int];
    w.blocked_until := greatest(w.blocked_until, now_ms + (round->'blocks'->i->'ms')::bigint);
    windows[(round->'blocks'->i->'place')::int] := w;
  end loop;

  answer := array[now_ms, greatest(amnesia_ends - now_ms, 0)];
  for i in 0..jsonb_array_length(asks) - 1 loop
    -- Only its own windows are handed over, as a call copies them.
    claims := asks->i->'claims';
    own := '{}';
    for c in 1..jsonb_array_length(claims) loop
      own[c] := windows[(claims->(c - 1)->'place')::int];
    end loop;
    decision := gateway_limiter_ask(own, asks->i, rules, now_ms, amnesia_ends);
    for c in 1..jsonb_array_length(claims) loop
      windows[(claims->(c - 1)->'place')::int] := decision.windows[c];
    end loop;
    answer := answer || array[decision.granted, decision.within_limits, decision.retry_ms]
      || decision.shortage;
  end loop;

  foreach w in array windows loop
    update gateway_limiter_window
    set normal = w.normal, high = w.high, earliest = w.earliest, blocked_until = w.blocked_until,
      next_beat = w.next_beat, marks = w.marks, decided_at = now_ms,
      idle_at = greatest(w.idle_at, w.blocked_until, ceil(w.next_beat)::bigint, now_ms)
    where key = w.key;
  end loop;

  -- Only new windows make the table grow, so they clear away the idle ones. This waits for no lock.
  if any_new then
    with idle as (
      delete from gateway_limiter_window where key = any(array(
        select key from gateway_limiter_window where idle_at < now_ms - (rules->'keepIdleMs')::bigint
        limit cardinality(keys) + 10 for update skip locked))
      returning key
    )
    delete from gateway_limiter_run where key = any(array(select key from idle));
  end if;
  return array_to_json(answer)::text;
end $$`;

function definitionIn({ up }: Migration, name: string): string[] {
  return (up as string[]).filter((sql) => sql.includes(`function ${name}(`));
}

/** The part that the limiter's store needs. */
export const LIMITER_FUNCTIONS: string[] = [
  'drop function gateway_limiter_ask',
  ANSWER_ASK,
  DECIDE,
];

const SECOND_KEY = 'second, carrier_id, window_key, global_key, result';

export const pace: Migration = {
  name: '0007-pace',
  // Older code cannot read the limiter's longer answers, or write figures under the new key.
  breaking: true,
  up: [
    ...LIMITER_FUNCTIONS,
    `create table gateway_pace (
      key uuid primary key,
      max_qps integer not null,
      qps integer not null,
      lowered_at timestamptz(3),
      rises_from timestamptz(3),
      closed_until timestamptz(3)
    )`,
    `alter table gateway_second add column over_limit text collate "C" not null default '',
      drop constraint gateway_second_pkey, add primary key (${SECOND_KEY}, over_limit)`,
    `update gateway_second set over_limit = 'BOTH' where result in ('LIMITED', 'WOULD_LIMIT')`,
    'alter table gateway_second alter column over_limit drop default',
  ],
  down: [
    // They only feed the live charts, and would collide without the column.
    `delete from gateway_second where over_limit <> ''`,
    `alter table gateway_second drop column over_limit, add primary key (${SECOND_KEY})`,
    `with split as (
       delete from gateway_minute where result in ('WOULD_WAIT', 'WOULD_REFUSE') returning *
     )
     insert into gateway_minute as stored (carrier_id, minute, operation, result, up_to_ms, count)
     select carrier_id, minute, operation, 'WOULD_LIMIT', 0, sum(count) from split group by 1, 2, 3
     on conflict (carrier_id, minute, operation, result, up_to_ms)
       do update set count = stored.count + excluded.count`,
    'drop table gateway_pace',
    'drop function gateway_limiter_ask',
    ...definitionIn(limiterWindows, 'gateway_limiter_ask'),
    ...definitionIn(limiterClock, 'gateway_limiter_decide'),
  ],
};

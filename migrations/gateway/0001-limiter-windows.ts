import type { Migration } from '../../server/index.ts';

/** How long until a window has a free slot for a claim. Runs are read only as far as needed. */
const WAIT_FOR_SLOTS = `
create function gateway_limiter_wait(
  w gateway_limiter_window, excess bigint, normal_excess bigint, now_ms bigint, most_ms bigint
) returns bigint language plpgsql as $$
declare
  run record;
begin
  for run in
    select expires_at, normal, high from gateway_limiter_run
    where key = w.key and expires_at > now_ms and expires_at <= now_ms + most_ms
    order by expires_at
  loop
    excess := excess - run.normal - run.high;
    normal_excess := normal_excess - run.normal;
    if excess <= 0 and normal_excess <= 0 then return run.expires_at - now_ms; end if;
  end loop;
  return most_ms;
end $$`;

/** Answers one ask on its own windows, in the order of its claims. Their rows are written once, at the end of the round. */
const ANSWER_ASK = `
create function gateway_limiter_ask(
  inout windows gateway_limiter_window[], ask jsonb, rules jsonb, now_ms bigint, amnesia_until bigint,
  out granted bigint, out within_limits bigint, out retry_ms bigint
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

    continue when granted = wanted or rooms[i] > granted or not (claim->'enforced')::boolean;
    retry_ms := greatest(
      retry_ms, 1, w.blocked_until - now_ms, amnesia_until - now_ms,
      case when pace_ms > 0 then ceil(w.next_beat - now_ms)::bigint end,
      case when gives_way[i] then (rules->'yieldRetryMs')::bigint end);
    excess := w.normal + w.high - (claim->'limit')::bigint + 1;
    normal_excess := case when is_high then 0 else w.normal - (claim->'normalLimit')::bigint + 1 end;
    if excess > 0 or normal_excess > 0 then
      retry_ms := greatest(
        retry_ms, gateway_limiter_wait(w, excess, normal_excess, now_ms, (rules->'maxRetryMs')::bigint));
    end if;
  end loop;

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
create function gateway_limiter_decide(keys text[], round jsonb) returns text language plpgsql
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
      insert into gateway_limiter_window values (keys[place], 0, 0, 0, 0, 0, '{}', 0)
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
  end if;

  for place in 1..cardinality(keys) loop
    w := windows[place];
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
    answer := answer || array[decision.granted, decision.within_limits, decision.retry_ms];
  end loop;

  foreach w in array windows loop
    update gateway_limiter_window
    set normal = w.normal, high = w.high, earliest = w.earliest, blocked_until = w.blocked_until,
      next_beat = w.next_beat, marks = w.marks,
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

// Unlogged tables make a round wait for no fsync. A crash or a failover empties all three.
export const limiterWindows: Migration = {
  name: '0001-limiter-windows',
  up: [
    `create unlogged table gateway_limiter_window (
      key text collate "C" primary key,
      normal bigint not null,
      high bigint not null,
      earliest bigint not null,
      blocked_until bigint not null,
      next_beat double precision not null,
      marks jsonb not null,
      idle_at bigint not null
    ) with (fillfactor = 50)`,
    `create unlogged table gateway_limiter_run (
      key text collate "C" not null,
      expires_at bigint not null,
      normal bigint not null,
      high bigint not null,
      primary key (key, expires_at)
    )`,
    `create unlogged table gateway_limiter_marker (
      id boolean primary key,
      amnesia_until bigint not null
    )`,
    'insert into gateway_limiter_marker values (true, 0)',
    WAIT_FOR_SLOTS,
    ANSWER_ASK,
    DECIDE,
  ],
  down: [
    'drop function gateway_limiter_decide',
    'drop function gateway_limiter_ask',
    'drop function gateway_limiter_wait',
    'drop table gateway_limiter_marker',
    'drop table gateway_limiter_run',
    'drop table gateway_limiter_window',
  ],
};

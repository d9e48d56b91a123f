/**
 * The rules of `WindowStore`, in Lua. KEYS are the windows and then the marker; ARGV[1] is a packed round.
 *
 * A window is one sorted set, so that it can only be lost whole. Its member with the score -1 is its
 * state. Each other member is a run: the slots that expire in the millisecond of its score.
 */
export const DECIDE_SCRIPT: string = `#!lua
local round = cjson.decode(ARGV[1])
local now = round.clock
if not now then
  local time = redis.call('TIME')
  now = time[1] * 1000 + math.floor(time[2] / 1000)
end

-- A snapshot or a replica brings the marker back without the latest slots, but under another run_id.
local function find_amnesia()
  local info = redis.call('INFO', 'server')
  local run_id = string.match(info, '%x+', string.find(info, 'run_id:', 1, true) + 7)
  local marker = redis.call('HMGET', KEYS[#KEYS], 'run_id', 'amnesia_until')
  if marker[1] == run_id and tonumber(marker[2]) <= now + round.amnesiaMs then
    return tonumber(marker[2])
  end
  redis.call('HSET', KEYS[#KEYS], 'run_id', run_id, 'amnesia_until', now + round.amnesiaMs)
  return now + round.amnesiaMs
end
local amnesia_until = find_amnesia()

-- The clock was set back: the window goes on as if no time had passed since its last round.
local function move_back(w, ms)
  local runs = redis.call('ZRANGEBYSCORE', w.key, 0, '+inf')
  redis.call('ZREMRANGEBYSCORE', w.key, 0, '+inf')
  for _, run in ipairs(runs) do
    local expires, normal, high = cmsgpack.unpack(run)
    redis.call('ZADD', w.key, expires - ms, cmsgpack.pack(expires - ms, normal, high))
  end
  w.blocked_until, w.next_beat, w.idle_at = w.blocked_until - ms, w.next_beat - ms, w.idle_at - ms
  for _, mark in pairs(w.marks) do mark[2] = mark[2] - ms end
end

local function load_window(key)
  local w = { key = key, normal = 0, high = 0, blocked_until = 0, next_beat = 0, idle_at = now, marks = {} }
  local members = redis.call('ZRANGEBYSCORE', key, -1, now)
  if #members == 0 then return w end
  w.normal, w.high, w.blocked_until, w.next_beat, w.idle_at, w.marks, w.decided_at = cmsgpack.unpack(members[1])
  if (w.decided_at or 0) > now then move_back(w, w.decided_at - now) end
  for i = 2, #members do
    local _, normal, high = cmsgpack.unpack(members[i])
    w.normal, w.high = w.normal - normal, w.high - high
  end
  for lane, mark in pairs(w.marks) do
    if mark[2] <= now then w.marks[lane] = nil end
  end
  return w
end

-- The old state and the expired runs go only now, so a script that fails leaves no runs without a state.
local function save_window(w)
  local idle_at = math.max(w.idle_at, w.blocked_until, math.ceil(w.next_beat), now)
  redis.call('ZREMRANGEBYSCORE', w.key, -1, now)
  redis.call('ZADD', w.key, -1, cmsgpack.pack(w.normal, w.high, w.blocked_until, w.next_beat, idle_at, w.marks, now))
  redis.call('PEXPIRE', w.key, idle_at - now + round.keepIdleMs)
end

-- Adds slots to a run, or takes away as many of them as it has.
local function change_run(w, expires, normal, high)
  if expires <= now then return end
  local had_normal, had_high, _ = 0, 0, nil
  local old = redis.call('ZRANGEBYSCORE', w.key, expires, expires)[1]
  if old then
    _, had_normal, had_high = cmsgpack.unpack(old)
    redis.call('ZREM', w.key, old)
  end
  normal, high = math.max(had_normal + normal, 0), math.max(had_high + high, 0)
  w.normal, w.high = w.normal + normal - had_normal, w.high + high - had_high
  if normal + high == 0 then return end
  redis.call('ZADD', w.key, expires, cmsgpack.pack(expires, normal, high))
  w.idle_at = math.max(w.idle_at, expires)
end

local function gives_way(w, claim)
  for _, mark in pairs(w.marks) do
    if mark[1] > claim.priority then return true end
  end
  return false
end

local function first_beat(w)
  return math.max(w.next_beat, now - round.paceSlackMs)
end

local function room_of(w, claim)
  if now < w.blocked_until or now < amnesia_until or gives_way(w, claim) then return 0 end
  local room = claim.limit - w.normal - w.high
  if claim.priority < round.high then room = math.min(room, claim.normalLimit - w.normal) end
  if claim.paceMs > 0 then
    room = math.min(room, math.floor((now - first_beat(w)) / claim.paceMs) + 1)
  end
  return math.max(room, 0)
end

local function take(w, claim, count)
  if count == 0 then return end
  local high = claim.priority == round.high and count or 0
  change_run(w, now + claim.holdMs, count - high, high)
  if claim.paceMs > 0 then w.next_beat = first_beat(w) + count * claim.paceMs end
end

local function wait_for_slots(w, claim)
  local excess = w.normal + w.high - claim.limit + 1
  local normal_excess = claim.priority < round.high and w.normal - claim.normalLimit + 1 or 0
  if excess <= 0 and normal_excess <= 0 then return 0 end
  local from = now + 1
  repeat
    local runs = redis.call('ZRANGEBYSCORE', w.key, from, now + round.maxRetryMs, 'LIMIT', 0, 16)
    for _, run in ipairs(runs) do
      local expires, normal, high = cmsgpack.unpack(run)
      excess, normal_excess, from = excess - normal - high, normal_excess - normal, expires + 1
      if excess <= 0 and normal_excess <= 0 then return expires - now end
    end
  until #runs == 0
  return round.maxRetryMs
end

local function wait_of(w, claim)
  return math.max(
    1, w.blocked_until - now, amnesia_until - now, wait_for_slots(w, claim),
    claim.paceMs > 0 and math.ceil(w.next_beat - now) or 0,
    gives_way(w, claim) and round.yieldRetryMs or 0)
end

local windows = {}

local function decide(ask, answer)
  local granted, within, retry, observed_wait, rooms = ask.count, ask.count, 0, 0, {}
  for i, claim in ipairs(ask.claims) do
    local w = windows[claim.place]
    w.marks[ask.lane] = nil
    rooms[i] = ask.exempt and ask.count or room_of(w, claim)
    within = math.min(within, rooms[i])
    if claim.enforced then granted = math.min(granted, rooms[i]) end
  end
  for i, claim in ipairs(ask.claims) do
    local w = windows[claim.place]
    take(w, claim, claim.enforced and granted or within)
    if granted < ask.count and claim.enforced and rooms[i] == granted then
      retry = math.max(retry, wait_of(w, claim))
    elseif within < granted and rooms[i] == within then
      observed_wait = math.max(observed_wait, wait_of(w, claim))
    end
  end
  if granted < ask.waitingUpTo then
    for i, claim in ipairs(ask.claims) do
      if claim.enforced then
        local w, ends = windows[claim.place], now + retry + round.waiterGraceMs
        w.marks[ask.lane], w.idle_at = { claim.priority, ends }, math.max(w.idle_at, ends)
        if rooms[i] == granted then break end
      end
    end
  end
  local last = #answer
  answer[last + 1], answer[last + 2], answer[last + 3] = granted, within, retry
  if within == ask.count then return end
  for _, room in ipairs(rooms) do table.insert(answer, room) end
  table.insert(answer, observed_wait)
end

for place = 1, #KEYS - 1 do windows[place] = load_window(KEYS[place]) end
for _, run in ipairs(round.returns) do
  change_run(windows[run.place], run.expires, -run.normal, -run.high)
end
for _, block in ipairs(round.blocks) do
  local w = windows[block.place]
  w.blocked_until = math.max(w.blocked_until, now + block.ms)
end
local answer = { now, math.max(amnesia_until - now, 0) }
for _, ask in ipairs(round.asks) do decide(ask, answer) end
for _, w in ipairs(windows) do save_window(w) end
return answer
`;

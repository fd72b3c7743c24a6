-- Lets one order start, if the rate and the budget allow, and charges what it is expected to take.
-- Answers "admitted", "spent", or the milliseconds after which to ask again.
local quota, calls = KEYS[1], KEYS[2]
local ticket, lease, expected = ARGV[1], tonumber(ARGV[2]), cjson.decode(ARGV[3])
local time = redis.call("TIME")
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function number(field) return tonumber(redis.call("HGET", quota, field)) end

-- A client repeats a command whose reply was lost.
if redis.call("ZSCORE", calls, ticket) then return "admitted" end

local unit = redis.call("HGET", quota, "unit")
if unit and (number(unit) or 0) + expected[unit] > number("amount") then
  -- A running call may end cheaper than expected. A killed worker's never ends, and stays charged.
  if redis.call("ZCOUNT", calls, now, "+inf") > 0 then return 500 end
  redis.call("HSET", quota, "isSpent", 1)
  return "spent"
end

local turn = number("nextTurn") or 0
if now < turn then return math.ceil(turn - now) end
if number("rate") then redis.call("HSET", quota, "nextTurn", now + math.ceil(60000 / number("rate"))) end

for name, amount in pairs(expected) do redis.call("HINCRBYFLOAT", quota, name, amount) end
redis.call("ZADD", calls, now + lease, ticket)
return "admitted"

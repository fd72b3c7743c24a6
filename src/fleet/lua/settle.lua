-- Ends a call, once: corrects its charge, and holds every worker back for as long as the provider asked.
local quota, calls = KEYS[1], KEYS[2]
local ticket, corrections, hold = ARGV[1], cjson.decode(ARGV[2]), tonumber(ARGV[3])
if redis.call("ZREM", calls, ticket) == 0 then return end

for name, amount in pairs(corrections) do redis.call("HINCRBYFLOAT", quota, name, amount) end
local time = redis.call("TIME")
local turn = time[1] * 1000 + math.floor(time[2] / 1000) + hold
if hold > 0 and turn > (tonumber(redis.call("HGET", quota, "nextTurn")) or 0) then
  redis.call("HSET", quota, "nextTurn", turn)
end

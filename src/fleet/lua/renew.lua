-- Says that a call is still running.
local calls, ticket, lease = KEYS[1], ARGV[1], tonumber(ARGV[2])
redis.call("ZADD", calls, "XX", redis.call("TIME")[1] * 1000 + 1000 + lease, ticket)

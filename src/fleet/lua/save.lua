-- Changes a checkpoint in one step, unless another attempt has taken the repository over.
-- After the owner and the commit come paths, each with its content. Empty content deletes.
local attempt, files = KEYS[1], KEYS[2]
if redis.call("HGET", attempt, "owner") ~= ARGV[1] then return 0 end

redis.call("HSET", attempt, "commit", ARGV[2])
for at = 3, #ARGV, 2 do
  if ARGV[at + 1] == "" then
    redis.call("HDEL", files, ARGV[at])
  else
    redis.call("HSET", files, ARGV[at], ARGV[at + 1])
  end
end
return 1

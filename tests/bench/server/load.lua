-- For wrk. Arguments: how many requests to pipeline, and the size of a body to post.
function init(args)
  local size = tonumber(args[2])
  local one = size > 0 and wrk.format("POST", nil, nil, string.rep("x", size)) or wrk.format()
  requests = string.rep(one, tonumber(args[1]))
end

function request() return requests end

-- latency:percentile gives zero when requests are pipelined.
local function percentile(latency, share)
  local total, seen = 0, 0
  for i = 1, #latency do total = total + select(2, latency(i)) end
  for i = 1, #latency do
    local value, count = latency(i)
    seen = seen + count
    if seen >= share * total then return value end
  end
end

function done(summary, latency)
  local e = summary.errors
  print(string.format("result %d %d %d", summary.requests, percentile(latency, 0.99), e.connect + e.read + e.write + e.status))
end

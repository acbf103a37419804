-- For wrk. Arguments: how many requests to pipeline, and the size of a body to post.
function init(args)
  local size = tonumber(args[2])
  local one = size > 0 and wrk.format("POST", nil, nil, string.rep("x", size)) or wrk.format()
  requests = string.rep(one, tonumber(args[1]))
end

function request() return requests end

function done(summary, latency)
  local e = summary.errors
  print(string.format("result %d %d %d", summary.requests, latency:percentile(99), e.connect + e.read + e.write + e.status))
end

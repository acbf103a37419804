'use strict';
// Node's side of http.go.

const { inFlight } = require('../node.js');

const fetching = (module, server, path) => [
  (step) => require(module).get(process.env[server] + path, (response) => response.resume().on('end', step)),
  async (step) => {
    for await (const _ of (await fetch(process.env[server] + path)).body);
    step();
  },
].map((start) => inFlight(start, 16));

const posting = (size, streamed) => {
  const payload = Buffer.alloc(size);
  return inFlight((step) => {
    const request = require('http').request(process.env.BENCH_HTTP, { method: 'POST' }, (response) => response.resume().on('end', step));
    if (!streamed) return request.end(payload);
    for (let at = 0; at < size; at += 65536) request.write(payload.subarray(at, at + 65536));
    request.end();
  }, 16);
};

module.exports = {
  'fetch-hello': fetching('http', 'BENCH_HTTP', '/'),
  'fetch-1MiB': fetching('http', 'BENCH_HTTP', '/large'),
  'fetch-tls-hello': fetching('https', 'BENCH_HTTPS', '/'),
  'fetch-tls-1MiB': fetching('https', 'BENCH_HTTPS', '/large'),
  'fetch-post-1KiB': posting(1024, false),
  'fetch-stream-1MiB': posting(1024 * 1024, true),
  'fetch-off-loop': fetching('http', 'BENCH_HTTP', '/'),
};

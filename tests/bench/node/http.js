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

module.exports = {
  'fetch-hello': fetching('http', 'BENCH_HTTP', '/'),
  'fetch-1MiB': fetching('http', 'BENCH_HTTP', '/large'),
  'fetch-tls-hello': fetching('https', 'BENCH_HTTPS', '/'),
  'fetch-tls-1MiB': fetching('https', 'BENCH_HTTPS', '/large'),
};

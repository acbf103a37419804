'use strict';
// Node's side of dns.go, with callbacks and with promises.

const dns = require('dns');
const fs = require('fs');
const { inFlight } = require('../node.js');

let count = 0;

const resolveWith = (width, method) => [
  [dns, (resolver, host, step) => resolver[method](host, step)],
  [dns.promises, (resolver, host, step) => resolver[method](host).then(step)],
].map(([{ Resolver }, ask]) => (n, done) => {
  const resolver = new Resolver();
  resolver.setServers([fs.readFileSync('name-server', 'utf8')]);
  inFlight((step) => ask(resolver, `host${count++}.test.`, step), width)(n, done);
});

module.exports = {
  'resolve-one': resolveWith(1, 'resolve4'),
  'resolve-many': resolveWith(100, 'resolve4'),
  'resolve-30-mx': resolveWith(100, 'resolveMx'),
  'resolve-tcp': resolveWith(16, 'resolveTxt'),
};

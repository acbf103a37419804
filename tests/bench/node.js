'use strict';
// Usage: node node.js WAY WORKLOAD SIZE ROUNDS
// Prints the CPU time per operation as JSON. Each file in node/ exports workloads by
// name: a function of (n, done), or a list of such ways to do the same.

const fs = require('fs');

const WARM_UP_SIZE = 100000;

// inFlight makes a workload of start(step), with at most width operations at a time.
exports.inFlight = (start, width = 48) => (n, done) => {
  let started = 0;
  let left = n;
  const step = (error) => {
    if (error instanceof Error) throw error;
    if (--left === 0) done();
    else if (started < n) { started++; start(step); }
  };
  while (started < Math.min(n, width)) { started++; start(step); }
};

async function main(way, name, size, rounds) {
  const topics = fs.readdirSync(`${__dirname}/node`).map((file) => require(`./node/${file}`));
  const ways = [Object.assign({}, ...topics)[name]].flat();
  const round = (n) => new Promise((resolve) => setImmediate(ways[way], n, resolve));
  await round(Math.min(size, WARM_UP_SIZE)); // for the compiler
  const start = process.cpuUsage();
  for (let i = 0; i < rounds; i++) await round(size);
  const { user, system } = process.cpuUsage(start);
  console.log(JSON.stringify({ Nanoseconds: (user + system) * 1e3 / (size * rounds), Ways: ways.length }));
}

main(Number(process.argv[2]), process.argv[3], Number(process.argv[4]), Number(process.argv[5]));

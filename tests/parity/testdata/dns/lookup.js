const dns = require('node:dns').promises;

(async () => {
  for (const host of ['localhost', '127.0.0.1']) console.log((await dns.lookup(host, 4)).address);
  console.log((await dns.lookupService('127.0.0.1', 0)).hostname.startsWith('localhost'));
})();
console.log('asked');

// Output:
// asked
// 127.0.0.1
// 127.0.0.1
// true

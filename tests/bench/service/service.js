'use strict';
// Usage: node service.js fetch|http.get UPSTREAM-URL FOLDER
// Node's side of main.go. fetch is what one would write today, and http.get is faster.

const { AsyncLocalStorage } = require('async_hooks');
const { readFile } = require('fs/promises');
const http = require('http');
const path = require('path');

const [client, upstream, folder] = process.argv.slice(2);
const requestID = new AsyncLocalStorage();

const getJSON = {
  async fetch(url, signal) {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`the upstream server said ${response.status}`);
    return response.json();
  },
  'http.get': (url, signal) => new Promise((resolve, reject) => {
    http.get(url, { signal }, (response) => {
      let body = '';
      response.setEncoding('utf8').on('data', (text) => { body += text; }).on('error', reject).on('end', () => {
        if (response.statusCode === 200) resolve(body);
        else reject(new Error(`the upstream server said ${response.statusCode}`));
      });
    }).on('error', reject);
  }).then(JSON.parse),
}[client];

async function find(id) {
  const signal = AbortSignal.timeout(2000);
  const price = await getJSON(`${upstream}/price?item=${id}`, signal);
  const item = JSON.parse(await readFile(path.join(folder, `${id}.json`), { encoding: 'utf8', signal }));
  return { id, request: requestID.getStore(), item, price };
}

async function route(request, response) {
  const match = request.method === 'GET' && /^\/items\/(\d+)$/.exec(request.url);
  if (!match) return response.writeHead(404).end();
  try {
    const body = JSON.stringify(await find(Number(match[1])));
    return response.setHeader('Content-Type', 'application/json').end(body);
  } catch (error) {
    return response.writeHead(502).end(error.message);
  }
}

let requests = 0;
const logged = (next) => (request, response) => {
  const id = `${++requests}`;
  requestID.run(id, async () => {
    const start = performance.now();
    await next(request, response);
    const { method, url } = request;
    console.error(JSON.stringify({
      time: new Date(), level: 'INFO', msg: 'request', id, method, path: url, status: response.statusCode, took: performance.now() - start,
    }));
  });
};

const server = http.createServer(logged(route));
server.listen(0, '127.0.0.1', () => console.log(`${server.address().port}`));

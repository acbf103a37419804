// It talks to the servers of grant_test.go, and prints the same on Node.
const { SERVER: server, OTHER: other } = process.env;
const failure = (promise) => promise.then(() => 'no failure', (error) => error.name);
const echo = async (init, path = '/echo') => (await fetch(server + path, init)).text();
const to = (url, status = 302) => `/redirect?status=${status}&to=${encodeURIComponent(url)}`;

async function main() {
  const response = await fetch(new URL('/json#part', server));
  console.log(response.status, response.statusText, response.ok, response.redirected, response.url === `${server}/json`);
  console.log(response.headers.get('X-Two'), response.headers.getSetCookie(), response.headers.get('absent'));
  const copy = response.clone();
  console.log(await response.json(), response.bodyUsed, await failure(response.text()), (await copy.bytes()).length);
  console.log((await fetch(`${server}/absent`)).ok, await echo({}, '/gzip'));
  console.log(await echo({ headers: { 'accept-encoding': 'gzip, br' } }, '/gzip'), [...(await fetch(`${server}/bare`)).headers]);
  const head = await fetch(`${server}/json`, { method: 'HEAD' });
  console.log(head.body, (await head.arrayBuffer()).byteLength);

  console.log(await echo({ method: 'post', body: 'é', headers: { 'X-Note': ' café ' } }));
  console.log(await echo({ method: 'PUT', body: new Uint8Array([0, 104, 105]).subarray(1), headers: [['x-note', 1], ['X-NOTE', 2]] }));
  console.log(await echo({ method: 'POST', body: new URLSearchParams({ a: 'b c' }) }));
  console.log(await (await fetch(new Request(`${server}/echo`, { method: 'DELETE', body: 'gone' }))).text());

  const secret = { method: 'POST', body: 'kept', headers: { authorization: 'secret', 'x-note': 'n' } };
  console.log(await echo(secret, to('/echo', 307)));
  console.log(await echo(secret, to('/echo', 303)));
  console.log(await echo(secret, to(`${other}/echo`, 308)));
  console.log(await echo({ ...secret, method: 'PUT' }, to(to('/echo', 307), 301)));
  console.log(await echo({ ...secret, method: 'PUT' }, to(to('/echo', 303))));
  console.log(await echo({ method: 'DELETE' }, to('/echo?a b')));
  console.log(await echo(secret, to(to('/echo', 307))));
  const followed = await fetch(server + to('/json'));
  const manual = await fetch(server + to('/json'), { redirect: 'manual' });
  console.log(followed.redirected, followed.url === `${server}/json`, manual.status, manual.headers.get('location'));
  await followed.body.cancel();

  for (const attempt of [
    () => fetch(server + to('/json'), { redirect: 'error' }),
    () => fetch(`${server}/loop`),
    () => fetch('no url'),
    () => fetch('file:///absent'),
    () => fetch(server.replace('//', '//user:password@')),
    () => fetch(server + to(server.replace('//', '//user:password@'))),
    () => fetch(server, { method: '' }),
    () => fetch(server, { body: 'with GET' }),
    () => fetch(server, { method: 'GET / HTTP/1.1' }),
    () => fetch(server, { headers: { 'x-note': 'a\r\nx-other: b' } }),
    () => fetch(server, { headers: { 'x note': 'a' } }),
    () => fetch(server, { headers: { 'transfer-encoding': 'chunked' } }),
    () => echo({}, '/cut'),
    () => fetch(server, { signal: AbortSignal.abort() }),
    () => fetch(`${server}/silent`, { signal: AbortSignal.timeout(1) }),
  ]) console.log(await failure(attempt()));

  const controller = new AbortController();
  const reading = (await fetch(`${server}/endless`, { signal: controller.signal })).text();
  controller.abort();
  console.log(await failure(reading));

  const made = Response.json({ a: 1 }, { status: 201, headers: { B: '2' } });
  console.log(made.status, [...made.headers], await made.text());
}
main();

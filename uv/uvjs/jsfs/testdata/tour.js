// It runs in an empty folder, and prints the same on Node.
const fs = require('fs/promises');
const codeOf = (promise) => promise.then(() => 'fine', (error) => error.code);

async function main() {
  await fs.mkdir('a/b', { recursive: true });
  await fs.writeFile('a/text', 'é');
  const bytes = new Uint8Array([0, 33, 0]).subarray(1, 2);
  await fs.appendFile('a/text', bytes);
  await fs.appendFile('a/text', '3f', 'hex');
  console.log(await fs.readFile('a/text', 'utf8'), await fs.readFile('./a/../a/text'));

  await fs.copyFile('a/text', 'a/copy');
  await fs.rename('a/copy', 'moved');
  await fs.writeFile('a/text', 'x');
  await fs.writeFile('new', 'y', { flag: 'wx' });
  const stat = await fs.stat('moved');
  console.log(stat.size, stat.isFile(), stat.mtime instanceof Date, (await fs.lstat('a')).isDirectory());
  console.log(await fs.readdir('.'), (await fs.readdir('a', { withFileTypes: true })).map((e) => [e.name, e.isFile()]));
  console.log(await fs.readFile('a/text', 'utf8'), await fs.readFile('new', { encoding: 'base64' }));

  await fs.readFile('absent').catch((e) => console.log(e.message, e.syscall, e.path));
  await fs.rename('absent', 'b').catch((e) => console.log(e.message, e.dest));
  await fs.writeFile('absent/text', '').catch((e) => console.log(e.message, e.errno < 0));
  await new Promise((resolve) => require('fs').access('new', (...args) => resolve(console.log(args))));
  const abortedAtOnce = (start) => {
    const controller = new AbortController();
    const promise = start({ signal: controller.signal });
    for (const end = Date.now() + 5; Date.now() < end;); // the call may well be done meanwhile
    controller.abort();
    return promise;
  };
  for (const attempt of [
    () => fs.access('moved', fs.constants.R_OK | fs.constants.W_OK),
    () => fs.access(''),
    () => fs.readFile('a'),
    () => fs.readFile('a\0'),
    () => fs.readFile(5),
    () => fs.readFile('moved', 'klingon'),
    () => fs.readFile('moved', { signal: AbortSignal.abort() }),
    () => abortedAtOnce((options) => fs.readFile('moved', options)),
    () => abortedAtOnce((options) => fs.writeFile('a/late', 'z', { ...options, flag: 'wx' })),
    () => fs.writeFile('moved', {}),
    () => fs.writeFile('moved', '', { flag: 'wx' }),
    () => fs.mkdir('a'),
    () => fs.rmdir('a'),
    () => fs.rm('a'),
    () => fs.rm('absent'),
    () => fs.rm('absent', { force: true }),
    () => fs.rmdir('a/b'),
    () => fs.unlink('moved'),
    () => fs.rm('a', { recursive: true }),
  ]) console.log(await codeOf(attempt()));

  require('fs').readdir('.', (error, names) => console.log(error, names));
}
main();

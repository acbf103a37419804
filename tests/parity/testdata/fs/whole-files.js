const fs = require('fs/promises');
const dir = process.argv[2];

const logCode = (error) => console.log(error.code);
(async () => {
  const name = `${dir}/a/b/file`;
  await fs.readFile(name).catch(logCode);
  await fs.mkdir(`${dir}/a/b`, { recursive: true });
  await fs.writeFile(name, 'one');
  await fs.appendFile(name, ' two');
  console.log(await fs.readFile(name, 'utf8'));
  await fs.readFile(dir).catch(logCode);
  await fs.writeFile('/dev/full', 'x').catch(logCode);
  await fs.mkdir(`${name}/c`, { recursive: true }).catch(logCode);
  await fs.rm(`${dir}/a`, { recursive: true });
  console.log((await fs.readdir(dir)).length);
})();

// Output:
// ENOENT
// one two
// EISDIR
// ENOSPC
// ENOTDIR
// 0

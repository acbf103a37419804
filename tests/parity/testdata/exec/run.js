const execFile = require('util').promisify(require('child_process').execFile);

async function run(file, args, options) {
  const { stdout, stderr, code = 0 } = await execFile(file, args, options).catch((error) => error);
  console.log(code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER' ? 'limit' : code, `[${stdout}] [${stderr}]`);
}

(async () => {
  await run('printf', ['%s', '$HOME;']);
  await run('sh', ['-c', 'printf out; printf err >&2; exit 2']);
  await run('printf', ['abcdef'], { maxBuffer: 4 });
  await run('/missing', []);
})();

// Output:
// 0 [$HOME;] []
// 2 [out] [err]
// limit [abcd] []
// ENOENT [] []

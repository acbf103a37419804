const { spawn } = require('child_process');

const child = spawn('sh', ['-c', 'read line; printf %s "$line"; exec >&-; read line; exit 3'], { stdio: ['pipe', 'pipe', 'ignore'] });
child.on('spawn', () => console.log('spawn'));
child.on('exit', (code) => {
  console.log('exit', code);
  process.nextTick(() => console.log('tick after exit'));
});
child.on('close', (code) => console.log('close', code));
child.stdout.on('data', (data) => console.log('data', `${data}`));
child.stdout.on('end', () => console.log('end'));
child.stdout.on('close', () => {
  console.log('stdout close');
  child.stdin.end();
});
child.stdin.write('hello\n');
process.nextTick(() => console.log('tick'));
console.log('main');

// Output:
// main
// spawn
// tick
// data hello
// end
// stdout close
// exit 3
// close 3
// tick after exit

const { spawn } = require('child_process');

const child = spawn('/missing', { stdio: ['ignore', 'pipe', 'ignore'] });
child.on('spawn', () => console.log('spawn'));
child.on('error', (error) => console.log('error', error.code));
child.on('exit', () => console.log('exit'));
child.on('close', () => console.log('close'));
child.stdout.on('end', () => console.log('end'));
process.nextTick(() => console.log('tick'));
console.log('main');

// Output:
// main
// error ENOENT
// tick
// end
// close

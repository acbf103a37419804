process.stdin.on('data', () => console.log('data'));
process.stdin.on('end', () => console.log('end'));
process.nextTick(() => console.log('tick'));
console.log('terminal', process.stdin.isTTY === true);

// Output:
// terminal false
// tick
// end

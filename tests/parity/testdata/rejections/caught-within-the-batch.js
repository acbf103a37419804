Promise.reject(new Error('first'));
const second = Promise.reject(new Error('second'));
process.on('unhandledRejection', (error) => {
  console.log('unhandled', error.message);
  second.catch(() => console.log('caught'));
});
process.on('rejectionHandled', () => console.log('handled late'));
// Output:
// unhandled first
// unhandled second
// caught
// caught

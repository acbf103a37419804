try {
  process.on('SIGKILL', () => {});
} catch (error) {
  console.log(error.code);
}

// Output:
// EINVAL

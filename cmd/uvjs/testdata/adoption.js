// Returning a promise from a handler costs two more microtasks.
Promise.resolve()
  .then(() => {
    console.log(0);
    return Promise.resolve(4);
  })
  .then(console.log);

let chain = Promise.resolve();
for (const n of [1, 2, 3, 5, 6]) chain = chain.then(() => console.log(n));

'use strict';
// fetch, over the calls of client.go.

const { Headers } = require('internal/fetch/headers');
const { Request, responseOf, statusesWithoutBody, take } = require('internal/fetch/messages');
const { send } = require('internal/fetch/client');
const { addAbortListener } = require('events');

// failure is what a step that has failed rejects with.
const failure = (signal, message, cause) => (signal.aborted ? signal.reason : new TypeError(message, { cause }));

function networkSource(reply, signal, cancel) {
  return {
    cancel,
    async read() {
      try {
        return await reply.readBody();
      } catch (cause) {
        throw failure(signal, `terminated: ${cause.message}`, cause);
      } finally {
        cancel();
      }
    },
  };
}

async function fetch(input, init = undefined) {
  const request = new Request(input, init);
  const { method, url, redirect, signal } = request;
  signal.throwIfAborted();
  const call = send(method, url, [...request.headers], take(request)?.read(), redirect);
  // The listener holds no reply, so the collector can find a body that nobody will read.
  const listening = addAbortListener(signal, call.cancel);
  const cancel = () => {
    listening[Symbol.dispose]();
    call.cancel();
  };

  try {
    const reply = await call.reply;
    signal.throwIfAborted();
    const { status, statusText, redirected } = reply;
    const hasBody = method !== 'HEAD' && !statusesWithoutBody.includes(status);
    if (!hasBody) cancel();
    return responseOf({ status, statusText, url: reply.url, redirected, type: 'basic' },
      new Headers(reply.headers), hasBody ? networkSource(reply, signal, cancel) : null);
  } catch (cause) {
    cancel();
    throw failure(signal, 'fetch failed', cause);
  }
}

module.exports = { fetch };

#include <stdint.h>
#include <stdlib.h>
#include <uv.h>

extern void goCallback(uintptr_t callback);

// The memory of the handles that the loop is left to close.
static uv_timer_t timer;
static uv_tcp_t server;

static void on_timer(uv_timer_t* h) { goCallback((uintptr_t)h->data); }

void start_timer(uv_loop_t* loop, uintptr_t callback, unsigned repeat) {
  uv_timer_init(loop, &timer);
  timer.data = (void*)callback;
  uv_timer_start(&timer, on_timer, 1, repeat);
}

int listen_on_loopback(uv_loop_t* loop) {
  struct sockaddr_in address;
  uv_ip4_addr("127.0.0.1", 0, &address);
  uv_tcp_init(loop, &server);
  uv_tcp_bind(&server, (struct sockaddr*)&address, 0);
  uv_listen((uv_stream_t*)&server, 1, NULL);
  uv_tcp_getsockname(&server, (struct sockaddr*)&address, &(int){sizeof address});
  const unsigned char* port = (unsigned char*)&address.sin_port;
  return port[0] << 8 | port[1];
}

static void work(__attribute__((unused)) uv_work_t* req) { uv_sleep(20); }

static void after_work(uv_work_t* req, __attribute__((unused)) int status) {
  goCallback((uintptr_t)req->data);
  free(req);
}

void queue_work(uv_loop_t* loop, uintptr_t callback) {
  uv_work_t* req = malloc(sizeof *req);
  req->data = (void*)callback;
  uv_queue_work(loop, req, work, after_work);
}

static uv_async_t progress;
static uv_timer_t deadline;

static void report_progress(uv_work_t* req) {
  work(req);
  uv_async_send(&progress);
}

static void on_progress_closed(uv_handle_t* h) { goCallback((uintptr_t)h->data); }

static void after_progress(uv_work_t* req, __attribute__((unused)) int status) {
  free(req);
  if (uv_is_closing((uv_handle_t*)&deadline) || uv_is_closing((uv_handle_t*)&progress)) return;
  uv_close((uv_handle_t*)&deadline, NULL);
  uv_close((uv_handle_t*)&progress, on_progress_closed);
}

void work_with_handles(uv_loop_t* loop, uintptr_t callback) {
  uv_async_init(loop, &progress, NULL);
  progress.data = (void*)callback;
  uv_timer_init(loop, &deadline);
  uv_queue_work(loop, malloc(sizeof(uv_work_t)), report_progress, after_progress);
}

enum { CHAIN = 3 };
static uv_idle_t chain[CHAIN];

static void close_next(uv_handle_t* closed) {
  uv_idle_t* next = (uv_idle_t*)closed + 1;
  if (next < chain + CHAIN) {
    uv_close((uv_handle_t*)next, close_next);
  } else {
    goCallback((uintptr_t)closed->data);
  }
}

void close_in_turn(uv_loop_t* loop, uintptr_t callback) {
  for (int i = 0; i < CHAIN; i++) {
    uv_idle_init(loop, &chain[i]);
    chain[i].data = (void*)callback;
  }
  uv_close((uv_handle_t*)chain, close_next);
}

static void copy_data(uv_handle_t* from, void* to) {
  if (!((uv_handle_t*)to)->data) ((uv_handle_t*)to)->data = from->data;
}

static void free_handle(uv_handle_t* h) { free(h); }

void imitate_ids(uv_loop_t* loop) {
  uv_idle_t* idle = calloc(1, sizeof *idle);
  uv_idle_init(loop, idle);
  uv_walk(loop, copy_data, idle);
  uv_close((uv_handle_t*)idle, free_handle);
}

void call_now(uintptr_t callback) { goCallback(callback); }

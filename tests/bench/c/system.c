// The workloads of thin_system.go in plain C.

#include <sys/stat.h>
#include <unistd.h>

#include "peer.h"

// Counts an event, and says whether to provoke another.
static int goes_on(void* handle) {
  if (--((actor*)handle)->left > 0) return 1;
  finish(handle);
  return 0;
}

static void on_timer(UNUSED uv_timer_t* timer) {}

static void restart_timer(void) {
  uv_timer_t* timer = &new_actor(0)->as.timer;
  uv_timer_init(loop, timer);
  while (operations-- > 0) check(uv_timer_start(timer, on_timer, 3600000, 0));
  finish(timer);
}

static void on_async(uv_async_t* async) {
  if (goes_on(async)) check(uv_async_send(async));
}

static void send_async(void) {
  uv_async_t* async = &new_actor(operations)->as.async;
  check(uv_async_init(loop, async, on_async)), check(uv_async_send(async));
}

static void write_byte(uv_stream_t* pipe) { check(uv_try_write(pipe, &(uv_buf_t){.base = "", .len = 1}, 1)); }

static void on_byte(uv_stream_t* pipe, ssize_t count, UNUSED const uv_buf_t* buffer) {
  if (count < 0) finish(pipe);
  else if (count > 0 && goes_on(pipe)) write_byte(pipe);
}

static void bounce_byte(void) {
  uv_os_sock_t ends[2];
  check(uv_socketpair(SOCK_STREAM, 0, ends, 0, 0));
  for (int i = 0; i < 2; i++) {
    uv_pipe_t* pipe = &new_actor(operations + 1)->as.pipe;
    uv_pipe_init(loop, pipe, 0);
    check(uv_pipe_open(pipe, ends[i])), check(uv_read_start((uv_stream_t*)pipe, on_alloc, on_byte));
    if (i == 1) write_byte((uv_stream_t*)pipe);
  }
}

static void on_writable(uv_poll_t* poll, UNUSED int status, UNUSED int events) { goes_on(poll); }

static void poll_socket(void) {
  uv_os_sock_t ends[2];
  uv_poll_t* poll = &new_actor(operations)->as.poll;
  check(uv_socketpair(SOCK_STREAM, 0, ends, 0, 0));
  check(uv_poll_init(loop, poll, ends[0])), check(uv_poll_start(poll, UV_WRITABLE, on_writable));
}

static void on_signal(uv_signal_t* signal, int signum) {
  if (goes_on(signal)) check(uv_kill(getpid(), signum));
}

static void signal_self(void) {
  uv_signal_t* signal = &new_actor(operations)->as.signal;
  uv_signal_init(loop, signal);
  check(uv_signal_start(signal, on_signal, SIGUSR2)), check(uv_kill(getpid(), SIGUSR2));
}

static void next_child(uv_process_t* done, UNUSED int64_t code, UNUSED int signum) {
  uv_process_options_t options = {.file = "/bin/true", .args = (char*[]){"true", NULL}, .exit_cb = next_child};
  if (done) finish(done);
  if (operations-- > 0) check(uv_spawn(loop, &new_actor(0)->as.process, &options));
}

static void on_change(uv_fs_event_t* watcher, UNUSED const char* name, UNUSED int events, UNUSED int status) {
  if (goes_on(watcher)) check(chmod(".", 0700));
}

static void watch_folder(void) {
  uv_fs_event_t* watcher = &new_actor(operations)->as.fs_event;
  uv_fs_event_init(loop, watcher);
  check(uv_fs_event_start(watcher, on_change, ".", 0)), check(chmod(".", 0700));
}

static void next_lookup(uv_getaddrinfo_t* done, int status, struct addrinfo* found) {
  check(status), uv_freeaddrinfo(found), free(done);
  if (operations-- > 0) check(uv_getaddrinfo(loop, malloc(sizeof *done), next_lookup, "localhost", NULL, &(struct addrinfo){0}));
}

static void next_random(uv_random_t* done, int status, void* bytes, UNUSED size_t size) {
  check(status), free(bytes), free(done);
  if (operations-- > 0) check(uv_random(loop, malloc(sizeof *done), malloc(SMALL), SMALL, 0, next_random));
}

void start_system_workload(const char* name) {
  if (!strcmp(name, "timer-restart")) restart_timer();
  if (!strcmp(name, "async-send")) send_async();
  if (!strcmp(name, "pipe-round-trip")) bounce_byte();
  if (!strcmp(name, "poll-event")) poll_socket();
  if (!strcmp(name, "signal")) signal_self();
  if (!strcmp(name, "spawn")) next_child(NULL, 0, 0);
  if (!strcmp(name, "fs-event")) watch_folder();
  for (int i = 0; i < POOL_REQUESTS; i++) {
    if (!strcmp(name, "getaddrinfo")) next_lookup(NULL, 0, NULL);
    if (!strcmp(name, "random")) next_random(NULL, 0, NULL, 0);
  }
}

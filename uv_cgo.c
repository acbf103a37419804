// Trampolines from libuv into Go, and calls that would otherwise cross from
// Go into C more than once. Every data field holds an integer id.

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <uv.h>

// Exported by bridge.go. gouvFinish returns whether to free the object.
void gouvDispatch(uintptr_t loop, uintptr_t object, ssize_t status, int detail, void* data, void* extra);
int gouvFinish(uintptr_t loop, uintptr_t object, ssize_t status);
void gouvRunJob(void* job);

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

// AddressSanitizer must be told of frames that will never return.
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define FORGET_STACK() __asan_handle_no_return()
#else
#define FORGET_STACK()
#endif

#define ID(object) ((uintptr_t)(object)->data)
#define UNUSED __attribute__((unused))

#ifndef SIGPROF
#define SIGPROF 0  // on Windows, which refuses the option
#endif

void gouv_forget_stack(void) { FORGET_STACK(); }

// Loops

int gouv_loop_init(uv_loop_t* loop) {
  int status = uv_loop_init(loop);
  // Older versions leak the poller when they fail to open another descriptor.
  if (status < 0 && uv_backend_fd(loop) > STDERR_FILENO) close(uv_backend_fd(loop));
  return status;
}

static _Atomic int io_uring_allowed;

void gouv_allow_io_uring(void) { io_uring_allowed = 1; }
int gouv_io_uring_is_allowed(void) { return io_uring_allowed; }

// Go cannot call a variadic function. The one option with an argument takes
// only SIGPROF.
int gouv_loop_configure(uv_loop_t* loop, int option) {
  int status = uv_loop_configure(loop, option, SIGPROF);
  if (status == 0 && option == GOUV_LOOP_USE_IO_URING_SQPOLL) gouv_allow_io_uring();
  return status;
}

void gouv_loop_set_id(uv_loop_t* loop, uintptr_t id) { loop->data = (void*)id; }

// Handles

void gouv_on_close(uv_handle_t* handle) {
  if (gouvFinish(ID(handle->loop), ID(handle), 0)) free(handle);
}

#define FIRE(handle, status, detail, data, extra) \
  gouvDispatch(ID((handle)->loop), ID(handle), status, detail, (void*)(data), (void*)(extra))

void gouv_on_timer(uv_timer_t* h) { FIRE(h, 0, 0, NULL, NULL); }
void gouv_on_idle(uv_idle_t* h) { FIRE(h, 0, 0, NULL, NULL); }
void gouv_on_spin(UNUSED uv_idle_t* h) {}
void gouv_on_prepare(uv_prepare_t* h) { FIRE(h, 0, 0, NULL, NULL); }
void gouv_on_check(uv_check_t* h) { FIRE(h, 0, 0, NULL, NULL); }
void gouv_on_async(uv_async_t* h) { FIRE(h, 0, 0, NULL, NULL); }
void gouv_on_poll(uv_poll_t* h, int status, int events) { FIRE(h, status, events, NULL, NULL); }
void gouv_on_signal(uv_signal_t* h, int signum) { FIRE(h, 0, signum, NULL, NULL); }
void gouv_on_exit(uv_process_t* h, int64_t code, int signum) { FIRE(h, code, signum, NULL, NULL); }

void gouv_on_fs_event(uv_fs_event_t* h, const char* name, int events, int status) {
  FIRE(h, status, events, name, NULL);
}

void gouv_on_fs_poll(uv_fs_poll_t* h, int status, const uv_stat_t* previous, const uv_stat_t* current) {
  FIRE(h, status, 0, previous, current);
}

static void clear_if_found(uv_handle_t* handle, void* sought) {
  if (*(uv_handle_t**)sought == handle) *(uv_handle_t**)sought = NULL;
}

int gouv_handle_is_listed(uv_loop_t* loop, const uv_handle_t* handle) {
  uv_walk(loop, clear_if_found, &handle);
  return handle == NULL;
}

// Requests

size_t gouv_req_size(uv_req_type type) { return type == UV_WORK ? sizeof(gouv_job_t) : uv_req_size(type); }

// Allocates a request. size includes whatever Go lays out after it.
uv_req_t* gouv_req_new(uv_req_type type, uintptr_t id, size_t size) {
  uv_req_t* req = malloc(size);
  if (!req) return NULL;
  memset(req, 0, gouv_req_size(type));
  req->data = (void*)id;
  return req;
}

void gouv_req_free(uv_req_t* req) {
  if (req->type == UV_FS) uv_fs_req_cleanup((uv_fs_t*)req);
  if (req->type == UV_GETADDRINFO) uv_freeaddrinfo(((uv_getaddrinfo_t*)req)->addrinfo);
  free(req);
}

static void complete(uv_loop_t* loop, void* req, ssize_t status) {
  if (gouvFinish(ID(loop), ID((uv_req_t*)req), status)) gouv_req_free(req);
}

void gouv_after_connect(uv_connect_t* r, int status) { complete(r->handle->loop, r, status); }
void gouv_after_write(uv_write_t* r, int status) { complete(r->handle->loop, r, status); }
void gouv_after_shutdown(uv_shutdown_t* r, int status) { complete(r->handle->loop, r, status); }
void gouv_after_send(uv_udp_send_t* r, int status) { complete(r->handle->loop, r, status); }
void gouv_after_fs(uv_fs_t* r) { complete(r->loop, r, r->result); }
void gouv_after_work(uv_work_t* r, int status) { complete(r->loop, r, status); }

void gouv_after_getaddrinfo(uv_getaddrinfo_t* r, int status, UNUSED struct addrinfo* found) {
  complete(r->loop, r, status);
}

void gouv_after_getnameinfo(uv_getnameinfo_t* r, int status, UNUSED const char* host, UNUSED const char* service) {
  complete(r->loop, r, status);
}

void gouv_after_random(uv_random_t* r, int status, UNUSED void* buffer, UNUSED size_t size) {
  complete(r->loop, r, status);
}

void gouv_job_has_run(uv_work_t* req) { __atomic_store_n(&((gouv_job_t*)req)->has_run, 1, __ATOMIC_RELEASE); }

// Reports whether a request shows that it is over, before its callback. A file request
// begins with a result of zero, so it cannot show every success.
int gouv_req_peek(uv_req_t* req, ssize_t* status) {
  *status = 0;
  if (req->type == UV_WORK) return __atomic_load_n(&((gouv_job_t*)req)->has_run, __ATOMIC_ACQUIRE);
  if (req->type != UV_FS) return 0;
  uv_fs_t* fs = (uv_fs_t*)req;
  *status = __atomic_load_n(&fs->result, __ATOMIC_ACQUIRE);
  return *status != 0 || __atomic_load_n(&fs->ptr, __ATOMIC_ACQUIRE) == &fs->statbuf;
}

// Runs a job's Go function, a pinned pointer to which follows the job in memory.
static void on_work(uv_work_t* req) {
  gouvRunJob(*(void**)((gouv_job_t*)req + 1));
  gouv_job_has_run(req);
}

int gouv_queue_work(uv_loop_t* loop, uv_work_t* req) { return uv_queue_work(loop, req, on_work, gouv_after_work); }

static void no_work(UNUSED uv_work_t* req) {}

// Starts the pool, with size threads unless that is null. libuv reads the size from the
// environment, at the first job.
int gouv_pool_start(const char* size) {
  static const char name[] = "UV_THREADPOOL_SIZE";
  uv_loop_t loop;
  int status = gouv_prepare_process();
  if (status == 0) status = gouv_loop_init(&loop);
  if (status < 0) return status;

  char saved[256];
  int was_set = uv_os_getenv(name, saved, &(size_t){sizeof saved}) == 0;
  if (size) uv_os_setenv(name, size);
  uv_work_t req;
  gouv_queue_first_job(&loop, &req, no_work);
  if (size && was_set) uv_os_setenv(name, saved);
  if (size && !was_set) uv_os_unsetenv(name);

  uv_run(&loop, UV_RUN_DEFAULT);
  return uv_loop_close(&loop);
}

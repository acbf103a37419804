// Trampolines from libuv into Go, and calls that would otherwise cross from
// Go into C more than once. Every data field holds an integer id.

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "uv.h"

// Exported by bridge.go.
void gouvDispatch(uintptr_t loop, uintptr_t object, ssize_t status, int last);
void gouvRunJob(uintptr_t job);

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

static gouv_new_t made(void* ptr, int status) {
  if (status >= 0) return (gouv_new_t){ptr, status};
  free(ptr);
  return (gouv_new_t){NULL, status};
}

// Loops

gouv_new_t gouv_loop_new(void) {
  uv_loop_t* loop = calloc(1, sizeof *loop);
  return made(loop, loop ? uv_loop_init(loop) : UV_ENOMEM);
}

void gouv_loop_set_id(uv_loop_t* loop, uintptr_t id) { loop->data = (void*)id; }

typedef struct {
  uintptr_t* ids;
  size_t length, capacity;
} id_list;

static void collect_id(uv_handle_t* handle, void* arg) {
  id_list* list = arg;
  if (list->length < list->capacity) list->ids[list->length++] = ID(handle);
}

size_t gouv_loop_handle_ids(uv_loop_t* loop, uintptr_t* ids, size_t capacity) {
  id_list list = {ids, 0, capacity};
  uv_walk(loop, collect_id, &list);
  return list.length;
}

// libuv's queue has two pointers in every version, under different types.
static void empty_queue(void* queue) {
  void* links[2] = {queue, queue};
  memcpy(queue, links, sizeof links);
}

// An abandoned uv_run takes with it the callbacks that it had collected, so
// the loop counts them for ever, and no public call can close its descriptors.
// The caller has closed every handle and waited for every request.
void gouv_loop_discard(uv_loop_t* loop) {
  loop->active_reqs.count = 0;
  empty_queue(&loop->handle_queue);
  empty_queue(&loop->wq);
  uv_loop_close(loop);
  free(loop);
  FORGET_STACK();
}

// Handles

#define FIRE(handle) gouvDispatch(ID((handle)->loop), ID(handle), 0, 0)

static void on_timer(uv_timer_t* handle) { FIRE(handle); }
static void on_idle(uv_idle_t* handle) { FIRE(handle); }
static void on_prepare(uv_prepare_t* handle) { FIRE(handle); }
static void on_check(uv_check_t* handle) { FIRE(handle); }
static void on_async(uv_async_t* handle) { FIRE(handle); }
static void on_spin(uv_idle_t* handle) { (void)handle; }

static void on_close(uv_handle_t* handle) {
  gouvDispatch(ID(handle->loop), ID(handle), 0, 1);
  free(handle);
}

static int init_handle(uv_loop_t* loop, uv_handle_type type, void* handle) {
  switch (type) {
    case UV_TIMER: return uv_timer_init(loop, handle);
    case UV_IDLE: return uv_idle_init(loop, handle);
    case UV_PREPARE: return uv_prepare_init(loop, handle);
    case UV_CHECK: return uv_check_init(loop, handle);
    case UV_ASYNC: return uv_async_init(loop, handle, on_async);
    default: return UV_EINVAL;
  }
}

gouv_new_t gouv_handle_new(uv_loop_t* loop, uv_handle_type type, uintptr_t id) {
  uv_handle_t* handle = calloc(1, uv_handle_size(type));
  if (!handle) return made(NULL, UV_ENOMEM);
  handle->data = (void*)id;
  return made(handle, init_handle(loop, type, handle));
}

void gouv_handle_close(uv_handle_t* handle) { uv_close(handle, on_close); }

int gouv_timer_start(uv_timer_t* timer, uint64_t timeout, uint64_t repeat) {
  return uv_timer_start(timer, on_timer, timeout, repeat);
}

int gouv_watcher_start(uv_handle_t* watcher) {
  switch (watcher->type) {
    case UV_IDLE: return uv_idle_start((uv_idle_t*)watcher, on_idle);
    case UV_PREPARE: return uv_prepare_start((uv_prepare_t*)watcher, on_prepare);
    case UV_CHECK: return uv_check_start((uv_check_t*)watcher, on_check);
    default: return UV_EINVAL;
  }
}

int gouv_idle_spin(uv_idle_t* idle) { return uv_idle_start(idle, on_spin); }

// Requests

void gouv_req_free(uv_req_t* req) {
  if (req->type == UV_FS) uv_fs_req_cleanup((uv_fs_t*)req);
  free(req);
}

static void complete(uv_loop_t* loop, uv_req_t* req, ssize_t status) {
  gouvDispatch(ID(loop), ID(req), status, 1);
  gouv_req_free(req);
}

// A pool thread clears the work function, under the loop's lock, as the last
// thing that it does with a request.
static void await_work(uv_loop_t* loop, const struct uv__work* work) {
  for (;; uv_sleep(1)) {
    uv_mutex_lock(&loop->wq_mutex);
    int done = work->work == NULL;
    uv_mutex_unlock(&loop->wq_mutex);
    if (done) return;
  }
}

ssize_t gouv_req_await(uv_req_t* req) {
  if (req->type == UV_FS) {
    uv_fs_t* fs = (uv_fs_t*)req;
    await_work(fs->loop, &fs->work_req);
    return fs->result;
  }
  uv_work_t* work = (uv_work_t*)req;
  await_work(work->loop, &work->work_req);
  return 0;
}

static void no_work(uv_work_t* req) { (void)req; }

// libuv sizes its pool from the environment, and its threads inherit the
// signal mask of their creator. Go would kill the process for a SIGPIPE or a
// SIGXFSZ on a thread of C's; blocked, they become EPIPE and EFBIG.
int gouv_pool_start(const char* size) {
  static const char name[] = "UV_THREADPOOL_SIZE";
  uv_loop_t loop;
  int status = uv_loop_init(&loop);
  if (status < 0) return status;

  const char* current = getenv(name);
  char* saved = current ? strdup(current) : NULL;
  if (size) uv_os_setenv(name, size);

  sigset_t blocked, mask;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, &mask);
  uv_work_t req;
  uv_queue_work(&loop, &req, no_work, NULL);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);

  if (size && saved) uv_os_setenv(name, saved);
  if (size && !saved) uv_os_unsetenv(name);
  free(saved);
  uv_run(&loop, UV_RUN_DEFAULT);
  return uv_loop_close(&loop);
}

typedef struct {
  uv_work_t req;
  uintptr_t job;  // a cgo.Handle, as pool threads cannot read a loop's registry
} work_t;

static void on_work(uv_work_t* req) { gouvRunJob(((work_t*)req)->job); }
static void after_work(uv_work_t* req, int status) { complete(req->loop, (uv_req_t*)req, status); }

gouv_new_t gouv_work_new(uv_loop_t* loop, uintptr_t id, uintptr_t job) {
  work_t* work = malloc(sizeof *work);
  if (!work) return made(NULL, UV_ENOMEM);
  work->req.data = (void*)id;
  work->job = job;
  return made(work, uv_queue_work(loop, &work->req, on_work, after_work));
}

typedef struct {
  uv_fs_t req;
  char path[];
} fs_t;

static void after_fs(uv_fs_t* req) { complete(req->loop, (uv_req_t*)req, req->result); }

gouv_new_t gouv_fs_stat(uv_loop_t* loop, uintptr_t id, const char* path, size_t length) {
  fs_t* fs = malloc(sizeof *fs + length + 1);
  if (!fs) return made(NULL, UV_ENOMEM);
  if (length > 0) memcpy(fs->path, path, length);
  fs->path[length] = '\0';
  fs->req.data = (void*)id;
  return made(fs, uv_fs_stat(loop, &fs->req, fs->path, after_fs));
}

// The C bridge of go-libuv, defined in uv_cgo.c.
//
// This file shadows libuv's own uv.h. Keep only declarations here: the build
// cache does not rebuild the packages that include it when it changes.

#include_next <uv.h>

#ifndef GOUV_H
#define GOUV_H

#include <stdint.h>

#if UV_VERSION_HEX < 0x012c02
#error "go-libuv needs libuv 1.44.2 or later"
#endif

// What a constructor returns: an object from malloc, or a negative status.
typedef struct {
  void* ptr;
  int status;
} gouv_new_t;

// Loops.
gouv_new_t gouv_loop_new(void);
void gouv_loop_set_id(uv_loop_t* loop, uintptr_t id);
size_t gouv_loop_handle_ids(uv_loop_t* loop, uintptr_t* ids, size_t capacity);
void gouv_loop_discard(uv_loop_t* loop);

// Handles.
gouv_new_t gouv_handle_new(uv_loop_t* loop, uv_handle_type type, uintptr_t id);
void gouv_handle_close(uv_handle_t* handle);
int gouv_timer_start(uv_timer_t* timer, uint64_t timeout, uint64_t repeat);
int gouv_watcher_start(uv_handle_t* watcher);
int gouv_idle_spin(uv_idle_t* idle);

// Requests.
int gouv_pool_start(const char* size);
gouv_new_t gouv_work_new(uv_loop_t* loop, uintptr_t id, uintptr_t job);
gouv_new_t gouv_fs_stat(uv_loop_t* loop, uintptr_t id, const char* path, size_t length);
ssize_t gouv_req_await(uv_req_t* req);
void gouv_req_free(uv_req_t* req);

#endif

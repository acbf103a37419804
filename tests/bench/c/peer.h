// What peer.c and system.c share.

#include <stdlib.h>
#include <string.h>
#include <uv.h>

#define UNUSED __attribute__((unused))

enum { POOL_REQUESTS = 48, SMALL = 64 };

// A handle, and how far its work has got.
typedef struct {
  union uv_any_handle as;
  long left, received;
} actor;

extern uv_loop_t* loop;
extern long operations;

int check(int status);
actor* new_actor(long left);
void finish(void* handle);
void on_alloc(uv_handle_t* handle, size_t size, uv_buf_t* buffer);
void start_system_workload(const char* name);

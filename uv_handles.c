// The memory of handles, and the callbacks that read and accept.

#include "uv_handles.h"

#include <stdlib.h>
#include <string.h>

// Exported by bridge.go.
void gouvDispatch(uintptr_t loop, uintptr_t object, ssize_t status, int detail, void* data, void* extra);

#define UNUSED __attribute__((unused))

static void fire(void* handle, ssize_t status, int detail, const void* data, const void* extra) {
  uv_handle_t* h = handle;
  gouvDispatch((uintptr_t)h->loop->data, (uintptr_t)h->data, status, detail, (void*)data, (void*)extra);
}

// Our own state of a handle, which follows it in memory.
typedef union {
  uv_buf_t buffer;      // that a stream or a UDP handle reads into
  uv_stream_t* server;  // of an acceptor
  unsigned turns;       // that a check handle has seen
} handle_state;

// Windows fills a console's buffer on another thread, so there a terminal is also
// followed by room of its own for a line.
#ifdef _WIN32
#define LINE_BUFFER_SIZE(type) ((type) == UV_TTY ? 8192 : 0)
#else
#define LINE_BUFFER_SIZE(type) 0
#endif

static handle_state* state_of(void* handle) {
  return (handle_state*)((char*)handle + uv_handle_size(((uv_handle_t*)handle)->type));
}

uv_handle_t* gouv_handle_new(uv_handle_type type, uintptr_t id) {
  uv_handle_t* handle = calloc(1, uv_handle_size(type) + sizeof(handle_state) + LINE_BUFFER_SIZE(type));
  if (handle) handle->data = (void*)id;
  return handle;
}

// Returns the descriptor, or an error.
intptr_t gouv_fileno(const uv_handle_t* handle) {
  uv_os_fd_t fd;
  int status = uv_fileno(handle, &fd);
  return status < 0 ? status : (intptr_t)fd;
}

void gouv_on_rare_check(uv_check_t* h) {
  if (++state_of(h)->turns % GOUV_RARE_TURNS == 0) fire(h, 0, 0, NULL, NULL);
}

// Buffers

static void use_loop_buffer(uv_handle_t* h, UNUSED size_t size, uv_buf_t* buffer) { *buffer = state_of(h)->buffer; }

static void ask_for_buffer(uv_handle_t* h, size_t size, uv_buf_t* buffer) {
  fire(h, size, GOUV_ALLOCATE, buffer, NULL);
}

// Streams

static void on_any_read(uv_stream_t* h, ssize_t count, const uv_buf_t* buffer) {
  fire(h, count, 0, buffer->base, NULL);
}

// A read of nothing only hands the loop's buffer back, so Go need not hear of it.
static void on_read(uv_stream_t* h, ssize_t count, const uv_buf_t* buffer) {
  if (count != 0) on_any_read(h, count, buffer);
}

static void use_line_buffer(uv_handle_t* h, UNUSED size_t size, uv_buf_t* line) {
  *line = uv_buf_init((char*)(state_of(h) + 1), LINE_BUFFER_SIZE(h->type));
}

static void on_line(uv_stream_t* h, ssize_t count, const uv_buf_t* line) {
  uv_buf_t* buffer = &state_of(h)->buffer;
  if (count > 0) memcpy(buffer->base, line->base, count);
  on_read(h, count, buffer);
}

int gouv_read_start(uv_stream_t* stream, char* buffer, size_t size) {
  if (!buffer) return uv_read_start(stream, ask_for_buffer, on_any_read);
  state_of(stream)->buffer = uv_buf_init(buffer, size);
  if (LINE_BUFFER_SIZE(stream->type) > 0) return uv_read_start(stream, use_line_buffer, on_line);
  return uv_read_start(stream, use_loop_buffer, on_read);
}

int gouv_try_write(uv_stream_t* stream, char* data, size_t size, uv_stream_t* handle) {
  uv_buf_t buffer = uv_buf_init(data, size);
  return handle ? uv_try_write2(stream, &buffer, 1, handle) : uv_try_write(stream, &buffer, 1);
}

static void on_connection(uv_stream_t* acceptor, int status) {
  fire(state_of(acceptor)->server, status, 0, NULL, NULL);
}

int gouv_listen(uv_stream_t* acceptor, int backlog, uv_stream_t* server) {
  state_of(acceptor)->server = server;
  return uv_listen(acceptor, backlog, on_connection);
}

// UDP

static void on_any_recv(uv_udp_t* h, ssize_t count, const uv_buf_t* buffer, const struct sockaddr* from,
                        unsigned flags) {
  // libuv 1.52 passes an ICMP error as an unsigned 32-bit number.
  fire(h, (int32_t)count, flags, buffer->base, from);
}

static void on_recv(uv_udp_t* h, ssize_t count, const uv_buf_t* buffer, const struct sockaddr* from, unsigned flags) {
  if (count != 0 || from) on_any_recv(h, count, buffer, from, flags);
}

int gouv_udp_recv_start(uv_udp_t* udp, char* buffer, size_t size) {
  if (!buffer) return uv_udp_recv_start(udp, ask_for_buffer, on_any_recv);
  state_of(udp)->buffer = uv_buf_init(buffer, size);
  return uv_udp_recv_start(udp, use_loop_buffer, on_recv);
}

static void use_no_buffer(UNUSED uv_handle_t* h, UNUSED size_t size, UNUSED uv_buf_t* buffer) {}

static void ignore_recv(UNUSED uv_udp_t* h, UNUSED ssize_t count, UNUSED const uv_buf_t* buffer,
                        UNUSED const struct sockaddr* from, UNUSED unsigned flags) {}

// When a socket has an error, libuv 1.52 calls the callbacks for receiving even on a
// handle that only sends. There they must never be null, and no public call sets them.
int gouv_udp_recv_stop(uv_udp_t* udp) {
  int status = uv_udp_recv_stop(udp);
  if (uv_version() >> 8 == 0x0134) {
    udp->alloc_cb = use_no_buffer;
    udp->recv_cb = ignore_recv;
  }
  return status;
}

int gouv_udp_try_send(uv_udp_t* udp, char* data, size_t size, const struct sockaddr* to) {
  uv_buf_t buffer = uv_buf_init(data, size);
  return uv_udp_try_send(udp, &buffer, 1, to);
}

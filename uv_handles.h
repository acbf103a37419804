// The part of the C bridge that is for package handles, defined in uv_handles.c.
// As in uv.h, keep only declarations here.

#ifndef GOUV_HANDLES_H
#define GOUV_HANDLES_H

#include <uv.h>

// The detail of an event that asks Go for a buffer. Its status is the size that
// libuv suggests, and its data the uv_buf_t to fill in.
enum { GOUV_ALLOCATE = -1 };

// Streams. With a null buffer, Go is asked for one before each read.
int gouv_read_start(uv_stream_t* stream, char* buffer, size_t size);
int gouv_try_write(uv_stream_t* stream, char* data, size_t size, uv_stream_t* handle);

// Listens on acceptor, and reports its connections as events of server.
int gouv_listen(uv_stream_t* acceptor, int backlog, uv_stream_t* server);

// UDP. The buffer is as for a stream.
int gouv_udp_recv_start(uv_udp_t* udp, char* buffer, size_t size);
int gouv_udp_recv_stop(uv_udp_t* udp);
int gouv_udp_try_send(uv_udp_t* udp, char* data, size_t size, const struct sockaddr* to);

// A check callback that enters Go only once in GOUV_RARE_TURNS turns.
enum { GOUV_RARE_TURNS = 256 };
void gouv_on_rare_check(uv_check_t*);

#endif

// A small C library in the manner of libcurl's multi-socket interface. It asks servers for
// a line each, all at once, and leaves the waiting to somebody else's loop.

#include <stdint.h>

enum { MULTI_REMOVE = 0, MULTI_IN = 1, MULTI_OUT = 2 };  // what to watch a socket for
enum { MULTI_TIMEOUT = -1 };                             // in place of a socket

typedef struct multi multi;

typedef struct {
  // Replaces what a socket is watched for. After MULTI_REMOVE, the library closes it.
  void (*watch)(uintptr_t user, int fd, int what);
  // Replaces the one timer, or stops it if the time is negative.
  void (*set_timer)(uintptr_t user, long milliseconds);
  // Reports a transfer's answer, or an errno.
  void (*done)(uintptr_t user, int port, char* answer, int error);
  uintptr_t user;
} multi_callbacks;

multi* multi_new(multi_callbacks callbacks);

// Starts to send question to a port of this machine. Returns zero or an errno.
int multi_add(multi* m, int port, const char* question, long timeout_milliseconds);

// Says that a socket is ready, or with MULTI_TIMEOUT that the timer has fired.
void multi_socket_action(multi* m, int fd);

// Drops the transfers that remain, and frees m.
void multi_free(multi* m);

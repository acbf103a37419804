//go:build unix

#include "multi.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

typedef struct transfer {
  struct transfer* next;
  int fd, port;
  long long deadline;
  size_t sent, received;
  char answer[256];
  char question[];
} transfer;

struct multi {
  multi_callbacks callbacks;
  transfer* transfers;
};

enum { UNFINISHED = -1 };

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

static void watch(multi* m, transfer* t, int what) { m->callbacks.watch(m->callbacks.user, t->fd, what); }

static void set_timer(multi* m) {
  long long soonest = -1, time = now();
  for (transfer* t = m->transfers; t; t = t->next) {
    long long left = t->deadline > time ? t->deadline - time : 0;
    if (soonest < 0 || left < soonest) soonest = left;
  }
  m->callbacks.set_timer(m->callbacks.user, soonest);
}

multi* multi_new(multi_callbacks callbacks) {
  multi* m = malloc(sizeof *m);
  if (m) *m = (multi){callbacks, NULL};
  return m;
}

// Returns a socket that is connecting, or -1.
static int dial(int port) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  if (fd < 0) return -1;
  fcntl(fd, F_SETFL, O_NONBLOCK);
  if (connect(fd, (struct sockaddr*)&address, sizeof address) == 0 || errno == EINPROGRESS) return fd;
  int error = errno;
  close(fd);
  errno = error;
  return -1;
}

int multi_add(multi* m, int port, const char* question, long timeout_milliseconds) {
  int fd = dial(port);
  if (fd < 0) return errno;
  transfer* t = malloc(sizeof *t + strlen(question) + 1);
  if (!t) return close(fd), ENOMEM;
  *t = (transfer){.next = m->transfers, .fd = fd, .port = port, .deadline = now() + timeout_milliseconds};
  strcpy(t->question, question);
  m->transfers = t;
  watch(m, t, MULTI_OUT);
  set_timer(m);
  return 0;
}

// Sends or receives what it can. Returns zero, an errno or UNFINISHED.
static int advance(multi* m, transfer* t) {
  size_t unsent = strlen(t->question) - t->sent;
  ssize_t count = unsent > 0 ? write(t->fd, t->question + t->sent, unsent)
                             : read(t->fd, t->answer + t->received, sizeof t->answer - 1 - t->received);
  if (count < 0) return errno == EAGAIN ? UNFINISHED : errno;
  if (unsent > 0) {
    t->sent += count;
    if ((size_t)count == unsent) watch(m, t, MULTI_IN);
    return UNFINISHED;
  }
  t->received += count;
  return count == 0 || strchr(t->answer, '\n') ? 0 : UNFINISHED;
}

static void drop(multi* m, transfer** link) {
  transfer* t = *link;
  *link = t->next;
  watch(m, t, MULTI_REMOVE);
  close(t->fd);
  free(t);
}

void multi_socket_action(multi* m, int fd) {
  for (transfer** link = &m->transfers; *link;) {
    transfer* t = *link;
    // An answer that has come counts, even if the loop was too busy to see it in time.
    int late = fd == MULTI_TIMEOUT && t->deadline <= now();
    int result = t->fd == fd || late ? advance(m, t) : UNFINISHED;
    if (result == UNFINISHED && !late) {
      link = &t->next;
      continue;
    }
    m->callbacks.done(m->callbacks.user, t->port, t->answer, result == UNFINISHED ? ETIMEDOUT : result);
    drop(m, link);
  }
  set_timer(m);
}

void multi_free(multi* m) {
  while (m->transfers) drop(m, &m->transfers);
  set_timer(m);
  free(m);
}

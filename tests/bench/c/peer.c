// Usage: peer WORKLOAD SIZE ROUNDS
// The workloads of thin.go, and some of files.go, in plain C. Prints the CPU time per operation as JSON.

#include <stdio.h>

#include "peer.h"

enum { IDLERS = 100, PAIRS = 16, LARGE = 64 << 10, WARM_UP_SIZE = 100000 };

uv_loop_t* loop;
long operations;
static char read_buffer[64 << 10], message[LARGE];
static uv_buf_t outgoing = {.base = message};
static struct sockaddr_storage address;
static void (*send_message)(uv_stream_t*);

int check(int status) {
  if (status >= 0) return status;
  fprintf(stderr, "peer: %s\n", uv_strerror(status));
  exit(1);
}

actor* new_actor(long left) {
  actor* a = calloc(1, sizeof *a);
  a->left = left;
  return a;
}

static void on_close(uv_handle_t* handle) { free(handle); }
void finish(void* handle) { uv_close(handle, on_close); }

void on_alloc(UNUSED uv_handle_t* handle, UNUSED size_t size, uv_buf_t* buffer) {
  *buffer = uv_buf_init(read_buffer, sizeof read_buffer);
}

static struct sockaddr* any_port(void) {
  uv_ip4_addr("127.0.0.1", 0, (struct sockaddr_in*)&address);
  return (struct sockaddr*)&address;
}

static void on_idle(uv_idle_t* idle) {
  if (--((actor*)idle)->left == 0) finish(idle);
}

static void callbacks(void) {
  for (int i = 0; i < IDLERS; i++) {
    uv_idle_t* idle = &new_actor(operations / IDLERS)->as.idle;
    uv_idle_init(loop, idle);
    uv_idle_start(idle, on_idle);
  }
}

static void after_write(uv_write_t* req, int status) { check(status), free(req); }
static void queue_write(uv_stream_t* s) { check(uv_write(malloc(sizeof(uv_write_t)), s, &outgoing, 1, after_write)); }
static void try_write(uv_stream_t* s) { check(uv_try_write(s, &outgoing, 1)); }

static void on_read(uv_stream_t* stream, ssize_t count, UNUSED const uv_buf_t* buffer) {
  actor* a = (actor*)stream;
  int whole = count > 0 && (a->received += count) == (long)outgoing.len;
  if (count < 0 || (whole && a->left == 0)) {
    finish(stream);
  } else if (whole) {
    a->received = 0, a->left--;
    send_message(stream);
  }
}

static void answer(uv_stream_t* stream) {
  check(uv_tcp_nodelay((uv_tcp_t*)stream, 1));
  check(uv_read_start(stream, on_alloc, on_read));
}

static uv_tcp_t* new_tcp(long left) {
  uv_tcp_t* tcp = &new_actor(left)->as.tcp;
  uv_tcp_init(loop, tcp);
  return tcp;
}

static void on_connection(uv_stream_t* server, int status) {
  uv_stream_t* peer = (uv_stream_t*)new_tcp(operations);
  check(status), check(uv_accept(server, peer));
  answer(peer);
  if (--((actor*)server)->left == 0) finish(server);
}

static void after_connect(uv_connect_t* req, int status) {
  check(status);
  answer(req->handle);
  send_message(req->handle);
  free(req);
}

static void tcp_round_trips(size_t size, void (*write)(uv_stream_t*)) {
  outgoing.len = size, send_message = write;
  uv_tcp_t* server = new_tcp(PAIRS);
  struct sockaddr* name = any_port();
  check(uv_tcp_bind(server, name, 0));
  check(uv_listen((uv_stream_t*)server, PAIRS, on_connection));
  check(uv_tcp_getsockname(server, name, &(int){sizeof address}));
  for (int i = 0; i < PAIRS; i++)
    check(uv_tcp_connect(malloc(sizeof(uv_connect_t)), new_tcp(operations / PAIRS), name, after_connect));
}

static void after_send(uv_udp_send_t* req, int status) { check(status), free(req); }

static void send_packet(uv_udp_t* udp, const struct sockaddr* to) {
  check(uv_udp_send(malloc(sizeof(uv_udp_send_t)), udp, &outgoing, 1, to, after_send));
}

static void on_recv(uv_udp_t* udp, ssize_t count, UNUSED const uv_buf_t* buffer, const struct sockaddr* from,
                    UNUSED unsigned flags) {
  if (check(count) == 0) return;
  if (((actor*)udp)->left-- == 0) finish(udp);
  else send_packet(udp, from);
}

static void udp_packets(void) {
  outgoing.len = SMALL;
  for (int i = 0; i < PAIRS; i++) {
    uv_udp_t* udp = &new_actor(operations / PAIRS)->as.udp;
    struct sockaddr* name = any_port();
    uv_udp_init(loop, udp);
    check(uv_udp_bind(udp, name, 0));
    check(uv_udp_getsockname(udp, name, &(int){sizeof address}));
    check(uv_udp_recv_start(udp, on_alloc, on_recv));
    send_packet(udp, name);
  }
}

static void next_stat(uv_fs_t* done) {
  if (done) check(done->result), uv_fs_req_cleanup(done), free(done);
  if (operations-- > 0) check(uv_fs_stat(loop, malloc(sizeof(uv_fs_t)), ".", next_stat));
}

static void no_work(UNUSED uv_work_t* req) {}

static void next_job(uv_work_t* done, int status) {
  check(status), free(done);
  if (operations-- > 0) check(uv_queue_work(loop, malloc(sizeof(uv_work_t)), no_work, next_job));
}

// As ReadFile does, this takes one trip to the pool.
static void read_file(UNUSED uv_work_t* job) {
  uv_fs_t req;
  uv_file file = check(uv_fs_open(NULL, &req, "file", UV_FS_O_RDONLY, 0, NULL));
  check(uv_fs_fstat(NULL, &req, file, NULL));
  uv_buf_t content = uv_buf_init(malloc(req.statbuf.st_size), req.statbuf.st_size);
  check(uv_fs_read(NULL, &req, file, &content, 1, -1, NULL));
  check(uv_fs_close(NULL, &req, file, NULL));
  job->data = content.base;
}

static void next_read(uv_work_t* done, int status) {
  if (done) check(status), free(done->data), free(done);
  if (operations-- > 0) check(uv_queue_work(loop, malloc(sizeof(uv_work_t)), read_file, next_read));
}

static void run(const char* name, long size) {
  operations = size;
  if (!strcmp(name, "callback")) callbacks();
  if (!strcmp(name, "tcp-round-trip")) tcp_round_trips(SMALL, queue_write);
  if (!strcmp(name, "tcp-try-write")) tcp_round_trips(SMALL, try_write);
  if (!strcmp(name, "tcp-64KiB")) tcp_round_trips(LARGE, queue_write);
  if (!strcmp(name, "udp-packet")) udp_packets();
  for (int i = 0; i < POOL_REQUESTS; i++) {
    if (!strcmp(name, "stat")) next_stat(NULL);
    if (!strcmp(name, "read-4KiB")) next_read(NULL, 0);
    if (!strcmp(name, "pool-job")) next_job(NULL, 0);
  }
  start_system_workload(name);
  if (!uv_loop_alive(loop)) check(UV_EINVAL);
  uv_run(loop, UV_RUN_DEFAULT);
}

static double cpu_nanoseconds(void) {
  uv_rusage_t u;
  check(uv_getrusage(&u));
  return (u.ru_utime.tv_sec + u.ru_stime.tv_sec) * 1e9 + (u.ru_utime.tv_usec + u.ru_stime.tv_usec) * 1e3;
}

int main(int argc, char** argv) {
  if (argc != 4) check(UV_EINVAL);
  long size = atol(argv[2]), rounds = atol(argv[3]);
  loop = uv_default_loop();
  run(argv[1], size < WARM_UP_SIZE ? size : WARM_UP_SIZE);
  double start = cpu_nanoseconds();
  for (long i = 0; i < rounds; i++) run(argv[1], size);
  printf("{\"Nanoseconds\": %f}\n", (cpu_nanoseconds() - start) / (size * rounds));
}

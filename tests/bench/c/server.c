// The TCP server of server/main.go in plain C. Prints its port, and serves until killed.

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <uv.h>

#define UNUSED __attribute__((unused))

static char input[64 << 10], canned[] = "HTTP/1.1 200 OK\r\nContent-Length: 13\r\n\r\nHello, world\n";

static void lend(UNUSED uv_handle_t* handle, UNUSED size_t size, uv_buf_t* buffer) {
  *buffer = uv_buf_init(input, sizeof input);
}

static void release(uv_handle_t* handle) { free(handle); }

static void answer(uv_stream_t* client, ssize_t count, UNUSED const uv_buf_t* buffer) {
  uv_buf_t reply = uv_buf_init(canned, sizeof canned - 1);
  if (count < 0 || (count > 0 && uv_try_write(client, &reply, 1) < 0)) uv_close((uv_handle_t*)client, release);
}

static void admit(uv_stream_t* server, UNUSED int status) {
  uv_tcp_t* client = malloc(sizeof *client);
  uv_tcp_init(server->loop, client);
  if (uv_accept(server, (uv_stream_t*)client) || uv_read_start((uv_stream_t*)client, lend, answer)) abort();
}

int main(void) {
  uv_tcp_t server;
  struct sockaddr_in address;
  struct sockaddr* name = (struct sockaddr*)&address;
  signal(SIGPIPE, SIG_IGN);
  if (uv_ip4_addr("127.0.0.1", 0, &address) || uv_tcp_init(uv_default_loop(), &server) || uv_tcp_bind(&server, name, 0) ||
      uv_tcp_nodelay(&server, 1) || uv_listen((uv_stream_t*)&server, 4096, admit) ||
      uv_tcp_getsockname(&server, name, &(int){sizeof address}))
    abort();
  printf("%d\n", ntohs(address.sin_port));
  fflush(stdout);
  return uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

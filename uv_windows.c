// The part of the bridge that differs on Windows.

#include <stdlib.h>

#include <uv.h>

// libuv sets itself up at the first call that thinks of it, and some that need it do
// not. Coming after Go's runtime, its console handler is also asked before Go's.
void gouv_start(void) { uv_hrtime(); }

int gouv_signal_status(int signum) {
  return signum == SIGINT || signum == SIGBREAK || signum == SIGHUP || signum == SIGWINCH ? 0 : UV_ENOTSUP;
}

// libuv may ask the C library for the pool's size, and that has its own copy of the
// environment.
void gouv_queue_first_job(uv_loop_t* loop, uv_work_t* req, uv_work_cb work) {
  static const char name[] = "UV_THREADPOOL_SIZE";
  char size[256] = "";
  uv_os_getenv(name, size, &(size_t){sizeof size});
  _putenv_s(name, size);
  uv_queue_work(loop, req, work, NULL);
}

static void find_io(uv_handle_t* handle, void* quiet) {
  switch (handle->type) {
    case UV_TIMER: case UV_IDLE: case UV_PREPARE: case UV_CHECK: case UV_ASYNC: case UV_SIGNAL:
      return;
    case UV_TCP:  // libuv would close it after the last write's callback
      if (((uv_tcp_t*)handle)->socket != INVALID_SOCKET) closesocket(((uv_tcp_t*)handle)->socket);
      break;
    default:
      break;
  }
  *(int*)quiet = 0;
}

// Reports whether the system has let go of an abandoned loop's handles. It writes to
// one after its I/O is cancelled, and only uv_run learns when that is over.
int gouv_loop_quiet(uv_loop_t* loop) {
  int quiet = 1;
  uv_walk(loop, find_io, &quiet);
  return quiet;
}

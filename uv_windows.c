// The part of the bridge that differs on Windows.

#include <stdlib.h>

#include <uv.h>

// libuv sets itself up at the first call that thinks of it, and some that need it do
// not. Coming after Go's runtime, its console handler is also asked before Go's.
void gouv_start(void) { uv_hrtime(); }

int gouv_prepare_process(void) { return 0; }

int gouv_spawn(uv_loop_t* loop, uv_process_t* process, const uv_process_options_t* options) {
  return uv_spawn(loop, process, options);
}

int gouv_signal_prepare(int signum) {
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

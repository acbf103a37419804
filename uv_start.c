//go:build unix

// What the process needs before its first loop.
//
// In a Go program that is done before Go's runtime starts, while there is one thread. A
// library leaves its host alone until it is used.

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <uv.h>

// libuv asserts that none of its own descriptors is a standard one.
static int open_standard_descriptors(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) return -errno;
  return 0;
}

#ifdef __linux__

extern char** environ;

// libuv 1.45 to 1.48 send file requests through io_uring unless UV_USE_IO_URING is 0. The
// ring keeps the rights that it began with (CVE-2024-22017), and loses a FIFO's data. They
// read the variable once, as the first loop is made, so it need be there only for that.
static int disable_io_uring(void) {
  if (uv_version() < 0x012d00 || uv_version() >= 0x013100) return 0;
  const char* setting = getenv("UV_USE_IO_URING");
  if (setting ? atoi(setting) != 0 : !gouv_is_program()) gouv_allow_io_uring();  // a host may have made a loop
  if (setting) return 0;

  static char** extended;  // never freed, as another thread may be reading it
  char** original = environ;
  size_t count = 0;
  while (original && original[count]) count++;
  extended = calloc(count + 2, sizeof *extended);
  if (!extended) return UV_ENOMEM;
  if (count > 0) memcpy(extended, original, count * sizeof *extended);
  extended[count] = "UV_USE_IO_URING=0";

  uv_loop_t first;
  environ = extended;
  int status = gouv_loop_init(&first);
  environ = original;
  return status < 0 ? status : uv_loop_close(&first);
}

#else

static int disable_io_uring(void) { return 0; }

#endif

int gouv_prepare_process(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static int prepared;
  pthread_mutex_lock(&lock);
  int status = prepared ? 0 : open_standard_descriptors();
  if (!prepared && status == 0) status = disable_io_uring();
  prepared = status == 0;
  pthread_mutex_unlock(&lock);
  return status;
}

// Reports whether this is a Go program, and not a library in another's process. A program's
// runtime starts after the constructors. A library's has started by then, and so has installed
// its handler for SIGURG.
int gouv_is_program(void) {
  static int answer = -1;  // settled by the first constructor that asks
  struct sigaction now;
  if (answer < 0 && sigaction(SIGURG, NULL, &now) == 0) answer = now.sa_handler == SIG_DFL || now.sa_handler == SIG_IGN;
  return answer > 0;
}

__attribute__((constructor)) static void on_load(void) {
  gouv_save_file_limit();
  if (gouv_is_program()) gouv_start_sentinels();
}

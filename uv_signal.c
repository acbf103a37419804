//go:build unix

// Keeps libuv's signal handler from displacing Go's.
//
// libuv's handler lacks SA_ONSTACK, so it would overrun a goroutine's stack.
// libuv installs it for a signal's first watcher and removes it with the last.
// So each signal gets a permanent watcher, its sentinel, before Go's runtime
// starts, and its old action back. From then on libuv leaves the actions alone,
// and its handler is called from here.

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include <uv.h>

static uv_loop_t sentinel_loop;  // never run: its signal pipe just fills
static uv_signal_t sentinels[NSIG];
static int setup_status;
static void (*libuv_handler)(int);
static struct sigaction go_sigchld;
static struct rlimit first_file_limit;

// These cannot be caught, or are the runtime's or the C library's own.
static int reserved(int signum) {
  switch (signum) {
    case SIGKILL: case SIGSTOP: case SIGURG: case SIGPROF: case SIGSEGV:
    case SIGBUS: case SIGFPE: case SIGILL: case SIGTRAP: case SIGSYS:
    case 32: case 33: case 34:
      return 1;
    default:
      return 0;
  }
}

static sigset_t block_all(void) {
  sigset_t all, previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  return previous;
}

static void post_sentinel(int signum) {
  struct sigaction original, installed;
  uv_signal_t* sentinel = &sentinels[signum];
  if (sigaction(signum, NULL, &original) != 0) return;
  if (uv_signal_init(&sentinel_loop, sentinel) < 0) return;
  if (uv_signal_start(sentinel, gouv_on_signal, signum) < 0) return;
  sigaction(signum, &original, &installed);
  libuv_handler = installed.sa_handler;
}

// Go raises the limit on open files to just below the hard one, and os/exec
// undoes that for a child, unless the program has set its own.
static void restore_file_limit(void) {
  struct rlimit now;
  if (getrlimit(RLIMIT_NOFILE, &now) == 0 && now.rlim_max == first_file_limit.rlim_max &&
      now.rlim_cur == now.rlim_max - 1)
    setrlimit(RLIMIT_NOFILE, &first_file_limit);
}

__attribute__((constructor)) static void post_sentinels(void) {
  // libuv asserts that none of its own descriptors is a standard one.
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) setup_status = -errno;

  sigset_t mask = block_all();
  if (setup_status == 0) setup_status = gouv_loop_init(&sentinel_loop);
  for (int signum = 1; signum < NSIG && setup_status == 0; signum++)
    if (!reserved(signum)) post_sentinel(signum);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);

  if (getrlimit(RLIMIT_NOFILE, &first_file_limit) == 0) pthread_atfork(NULL, NULL, restore_file_limit);
}

// Returns zero if the signal can be watched.
int gouv_signal_status(int signum) {
  if (setup_status < 0) return setup_status;
  return signum > 0 && signum < NSIG && sentinels[signum].signum == signum ? 0 : UV_EINVAL;
}

static void on_sigchld(int signum, siginfo_t* info, void* context) {
  int saved_errno = errno;
  libuv_handler(signum);
  if (go_sigchld.sa_flags & SA_SIGINFO) go_sigchld.sa_sigaction(signum, info, context);
  errno = saved_errno;
}

// Shares SIGCHLD between libuv and Go, once Go has installed its handler. It
// cannot go through os/signal, where any package could cancel it.
void gouv_start(void) {
  if (gouv_signal_status(SIGCHLD) < 0) return;
  struct sigaction both = {.sa_sigaction = on_sigchld, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&both.sa_mask);
  sigaction(SIGCHLD, NULL, &go_sigchld);
  sigaction(SIGCHLD, &both, NULL);
}

// libuv's handler takes a lock, which a SIGCHLD on this thread would wait for.
void gouv_signal_deliver(int signum) {
  sigset_t mask = block_all();
  libuv_handler(signum);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

// The pool's threads inherit the signal mask of their creator. Go would kill the
// process for a SIGPIPE or a SIGXFSZ on a thread of C's; blocked, they become EPIPE
// and EFBIG.
void gouv_queue_first_job(uv_loop_t* loop, uv_work_t* req, uv_work_cb work) {
  sigset_t blocked, mask;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &blocked, &mask);
  uv_queue_work(loop, req, work, NULL);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

// Reports whether the system has let go of an abandoned loop's handles. Only SIGCHLD
// could still reach it.
int gouv_loop_quiet(uv_loop_t* loop) { return uv_signal_stop(&loop->child_watcher) == 0; }

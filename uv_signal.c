//go:build unix

// Keeps libuv's signal handler from displacing Go's.
//
// libuv's handler lacks SA_ONSTACK, so it would overrun a goroutine's stack.
// libuv installs it for a signal's first watcher and removes it with the last.
// So each signal gets a permanent watcher, its sentinel, before Go's runtime
// starts, and its old action back. From then on libuv leaves the actions alone,
// and a handler of ours calls both libuv's and Go's.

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
static gouv_handler go_handler;
static _Atomic gouv_wrapper wrappers[NSIG];
static sigset_t first_mask;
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

// Go's handler drops these unless a channel wants them.
static int harmless(int signum) {
  switch (signum) {
    case SIGUSR1: case SIGUSR2: case SIGALRM: case SIGVTALRM:
    case SIGWINCH: case SIGIO: case SIGXCPU: case SIGXFSZ:
      return 1;
    default:
#ifdef __linux__
      return signum == SIGPWR || signum >= SIGRTMIN;
#else
      return 0;
#endif
  }
}

static void post_sentinel(int signum) {
  struct sigaction original, installed;
  uv_signal_t* sentinel = &sentinels[signum];
  if (sigaction(signum, NULL, &original) != 0) return;
  if (uv_signal_init(&sentinel_loop, sentinel) < 0) return;
  if (uv_signal_start(sentinel, gouv_on_signal, signum) < 0) return;
  // On a thread of C's, such as the pool's, Go does not drop a signal but takes the
  // action that it found at its start.
  if (harmless(signum) && original.sa_handler == SIG_DFL) original.sa_handler = SIG_IGN;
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

  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &first_mask);
  if (setup_status == 0) setup_status = gouv_loop_init(&sentinel_loop);
  for (int signum = 1; signum < NSIG && setup_status == 0; signum++)
    if (!reserved(signum)) post_sentinel(signum);
  pthread_sigmask(SIG_SETMASK, &first_mask, NULL);

  if (getrlimit(RLIMIT_NOFILE, &first_file_limit) == 0) pthread_atfork(NULL, NULL, restore_file_limit);
}

// Returns zero if the signal can be watched.
int gouv_signal_status(int signum) {
  if (setup_status < 0) return setup_status;
  return signum > 0 && signum < NSIG && sentinels[signum].signum == signum ? 0 : UV_EINVAL;
}

// Reports whether the signal is delivered, and spares the process, with no channel of
// os/signal. Go unblocks one that the process began with blocked only for a channel.
int gouv_signal_needs_no_channel(int signum) { return harmless(signum) && !sigismember(&first_mask, signum); }

// Go's handler comes first, or a watcher could hear the signal and stop in time for
// the same signal to end the process.
static void on_shared_signal(int signum, siginfo_t* info, void* context) {
  int saved_errno = errno;
  gouv_wrapper wrapper = wrappers[signum];
  if (wrapper != NULL)
    wrapper(go_handler, signum, info, context);
  else
    go_handler(signum, info, context);
  libuv_handler(signum);
  errno = saved_errno;
}

// Has libuv hear a signal that Go handles. With no watcher left, that does no harm,
// so it is never undone. libuv's handler takes a lock, hence the full mask.
void gouv_signal_share(int signum) {
  struct sigaction now, both = {.sa_sigaction = on_shared_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&both.sa_mask);
  if (go_handler != NULL && sigaction(signum, NULL, &now) == 0 && now.sa_sigaction == go_handler)
    sigaction(signum, &both, NULL);
}

// From now on, it is the wrapper that calls Go's handler.
void gouv_signal_wrap(int signum, gouv_wrapper wrapper) {
  wrappers[signum] = wrapper;
  gouv_signal_share(signum);
}

// Runs once Go has installed its handler. Any spawn needs SIGCHLD.
void gouv_start(void) {
  struct sigaction go;
  if (gouv_signal_status(SIGCHLD) < 0 || sigaction(SIGCHLD, NULL, &go) != 0 || !(go.sa_flags & SA_SIGINFO)) return;
  go_handler = go.sa_sigaction;
  gouv_signal_share(SIGCHLD);
}

// The pool's threads inherit the signal mask of their creator. Go would kill the
// process for a SIGPIPE on a thread of C's; blocked, it becomes EPIPE.
void gouv_queue_first_job(uv_loop_t* loop, uv_work_t* req, uv_work_cb work) {
  sigset_t blocked, mask;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &blocked, &mask);
  uv_queue_work(loop, req, work, NULL);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

// Reports whether the system has let go of an abandoned loop's handles. Only SIGCHLD
// could still reach it.
int gouv_loop_quiet(uv_loop_t* loop) { return uv_signal_stop(&loop->child_watcher) == 0; }

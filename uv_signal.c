//go:build unix

// Keeps libuv's signal handler from displacing Go's.
//
// libuv's handler lacks SA_ONSTACK, so it would overrun a goroutine's stack.
// libuv installs it for a signal's first watcher and removes it with the last.
// So each signal gets a permanent watcher, its sentinel, and its old action back.
// From then on libuv leaves the actions alone, and a handler of ours calls both
// libuv's and Go's. A program starts all the sentinels before Go's runtime starts,
// and a library starts each as it is needed.

#include <errno.h>
#include <pthread.h>
#include <signal.h>

#include <uv.h>

static pthread_mutex_t sentinel_lock = PTHREAD_MUTEX_INITIALIZER;
static uv_loop_t sentinel_loop;  // never run: its signal pipe just fills
static uv_signal_t sentinels[NSIG];
static void (*_Atomic libuv_handler)(int);
static gouv_handler go_handler;
static _Atomic gouv_wrapper wrappers[NSIG];
static sigset_t original_mask;

// Reports whether a signal cannot be caught, or belongs to Go's runtime or the C library.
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

// Reports whether Go's handler drops a signal that no channel wants.
static int dropped_by_go(int signum) {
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

static int open_sentinel_loop(void) {
  static int is_open;
  if (is_open) return 0;
  int status = gouv_prepare_process();
  if (status == 0) status = gouv_loop_init(&sentinel_loop);
  is_open = status == 0;
  return status;
}

static int start_sentinel(int signum) {
  struct sigaction original, installed;
  uv_signal_t* sentinel = &sentinels[signum];
  if (sentinel->signum == signum) return 0;
  if (reserved(signum) || sigaction(signum, NULL, &original) != 0) return UV_EINVAL;
  int status = open_sentinel_loop();
  if (status == 0 && sentinel->loop == NULL) status = uv_signal_init(&sentinel_loop, sentinel);
  if (status == 0) status = uv_signal_start(sentinel, gouv_on_signal, signum);
  if (status < 0) return status;
  sigaction(signum, &original, &installed);
  libuv_handler = installed.sa_handler;
  return 0;
}

// Starts every signal's sentinel, and ignores the signals that Go drops.
//
// When one of those arrives on a thread of C's, such as the pool's, Go takes the action that
// it found at its start, which by default ends the process. Go still installs its own handler
// for them.
void gouv_start_sentinels(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &original_mask);
  for (int signum = 1; signum < NSIG; signum++)
    if (start_sentinel(signum) == 0 && dropped_by_go(signum) && gouv_signal_is_default(signum))
      signal(signum, SIG_IGN);
  pthread_sigmask(SIG_SETMASK, &original_mask, NULL);
}

// Returns zero if the signal can be watched.
int gouv_signal_prepare(int signum) {
  if (signum <= 0 || signum >= NSIG) return UV_EINVAL;
  pthread_mutex_lock(&sentinel_lock);
  int status = start_sentinel(signum);
  pthread_mutex_unlock(&sentinel_lock);
  return status;
}

// Reports whether the signal is delivered, and spares the process, with no channel of
// os/signal. Go unblocks one that the process began with blocked only for a channel, and
// in a library it handles a signal only while there is one.
int gouv_signal_needs_no_channel(int signum) {
  return gouv_is_program() && (signum == SIGCHLD || (dropped_by_go(signum) && !sigismember(&original_mask, signum)));
}

// The handler that calls Go's and then libuv's. In the other order, a watcher could hear the
// signal and stop in time for the same signal to end the process.
static void on_shared_signal(int signum, siginfo_t* info, void* context) {
  int saved_errno = errno;
  gouv_wrapper wrapper = wrappers[signum];
  if (wrapper != NULL)
    wrapper(go_handler, signum, info, context);
  else
    go_handler(signum, info, context);
  if (libuv_handler != NULL) libuv_handler(signum);
  errno = saved_errno;
}

int gouv_signal_is_shared(int signum) {
  struct sigaction now;
  return sigaction(signum, NULL, &now) == 0 && now.sa_sigaction == on_shared_signal;
}

int gouv_signal_is_default(int signum) {
  struct sigaction now;
  return sigaction(signum, NULL, &now) == 0 && now.sa_handler == SIG_DFL;
}

void gouv_signal_set_default(int signum) { signal(signum, SIG_DFL); }

// Installs on_shared_signal for a signal that Go handles. With no watcher left, that does no
// harm, so it need not be undone. libuv's handler takes a lock, hence the full mask.
void gouv_signal_share(int signum) {
  struct sigaction now, both = {.sa_sigaction = on_shared_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigfillset(&both.sa_mask);
  if (go_handler != NULL && sigaction(signum, NULL, &now) == 0 && now.sa_sigaction == go_handler)
    sigaction(signum, &both, NULL);
}

// Has on_shared_signal call wrapper, which in turn calls Go's handler.
void gouv_signal_wrap(int signum, gouv_wrapper wrapper) {
  wrappers[signum] = wrapper;
  gouv_signal_share(signum);
}

// Saves Go's handler, which Go installs for SIGURG even in a library. It also shares SIGCHLD,
// which any spawn needs, even one by C.
void gouv_start(void) {
  struct sigaction go;
  if (sigaction(SIGURG, NULL, &go) != 0 || !(go.sa_flags & SA_SIGINFO)) return;
  go_handler = go.sa_sigaction;
  if (gouv_is_program()) gouv_signal_share(SIGCHLD);
}

// Queues the job that starts the pool, with SIGPIPE blocked, as the pool's threads inherit the
// mask. Go would kill the process for a SIGPIPE on a thread of C's; blocked, it becomes EPIPE.
void gouv_queue_first_job(uv_loop_t* loop, uv_work_t* req, uv_work_cb work) {
  sigset_t blocked, mask;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &blocked, &mask);
  uv_queue_work(loop, req, work, NULL);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

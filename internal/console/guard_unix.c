//go:build unix

// Restores a terminal when the process dies. Go runs no hook for os.Exit or for a
// crash, and nothing can for SIGKILL, so a small process waits for this one to go.
// A fatal signal does not wait for that: its handler is wrapped.

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include <uv.h>

static int terminal;
static struct termios normal, changed;
static pid_t keeper;
static atomic_int armed, handlers_running;

// Go's handler returns only if somebody listens for the signal.
static void on_signal(gouv_handler go_handler, int signum, siginfo_t* info, void* context) {
  handlers_running++;
  int guarding = armed;
  if (guarding) tcsetattr(terminal, TCSANOW, &normal);
  go_handler(signum, info, context);
  if (guarding) tcsetattr(terminal, TCSANOW, &changed);
  handlers_running--;
}

static void close_from(int first) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, first, ~0U, 0) == 0) return;
#endif
  for (long fd = sysconf(_SC_OPEN_MAX); fd >= first; fd--) close(fd);
}

#if defined(__linux__) && !defined(GOUV_NO_ROBUST_MUTEXES)

static pthread_mutex_t* lifeline;  // shared with the keeper, and held by the loop's thread

// The system releases a robust mutex before it frees a process's memory, and closes a
// pipe only afterwards. That is the keeper's head start on the shell.
static int hold_lifeline(void) {
  lifeline = mmap(NULL, sizeof *lifeline, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (lifeline == MAP_FAILED) return -errno;
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, PTHREAD_PROCESS_SHARED);
  pthread_mutexattr_setrobust(&kind, PTHREAD_MUTEX_ROBUST);
  pthread_mutex_init(lifeline, &kind);
  pthread_mutexattr_destroy(&kind);
  pthread_mutex_lock(lifeline);
  return 0;
}

static void drop_lifeline(void) {
  pthread_mutex_unlock(lifeline);
  munmap(lifeline, sizeof *lifeline);
}

// From Linux 6.12, a process with a short time slice need not wait out a busy one's.
static void shorten_slice(void) {
  struct {  // a sched_attr, which few C libraries declare
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice, priority;
    uint64_t slice_ns, deadline, period;
  } attr = {.size = sizeof attr, .nice = getpriority(PRIO_PROCESS, 0), .slice_ns = 100000};
  syscall(SYS_sched_setattr, 0, &attr, 0);
}

static void await_lifeline(void) {
  close_from(1);
  shorten_slice();
  pthread_mutex_lock(lifeline);
}

#else

static int lifeline[2];  // a pipe, as not every system has robust mutexes

static int hold_lifeline(void) {
  if (pipe(lifeline) < 0) return -errno;
  for (int end = 0; end < 2; end++) fcntl(lifeline[end], F_SETFD, FD_CLOEXEC);
  return 0;
}

static void drop_lifeline(void) {
  for (int end = 0; end < 2; end++) close(lifeline[end]);
}

static void await_lifeline(void) {
  dup2(lifeline[0], 1);
  close_from(2);
  for (char none; read(1, &none, 1) > 0;) continue;
}

#endif

// The keeper's whole life, with every signal blocked.
static _Noreturn void keep(void) {
  setsid();  // out of reach of job control, and of signals for the group
  dup2(terminal, 0);
  await_lifeline();
  // A shell that has been quicker has its own mode by now.
  struct termios now;
  if (tcgetattr(0, &now) == 0 && now.c_lflag == changed.c_lflag && now.c_iflag == changed.c_iflag)
    tcsetattr(0, TCSANOW, &normal);
  _exit(0);
}

int gouv_guard_note(int fd) {
  terminal = fd;
  return tcgetattr(fd, &normal) == 0 ? 0 : -errno;
}

int gouv_guard_start(void) {
  int status = tcgetattr(terminal, &changed) == 0 ? hold_lifeline() : -errno;
  if (status < 0) return status;

  sigset_t all, mask;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &mask);
  if ((keeper = fork()) == 0) keep();
  if (keeper < 0) status = -errno;
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
  if (status < 0) return drop_lifeline(), status;

  static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGTERM};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) gouv_signal_wrap(fatal[i], on_signal);
  armed = 1;
  return 0;
}

void gouv_guard_stop(void) {
  armed = 0;
  while (handlers_running > 0) sched_yield();
  tcsetattr(terminal, TCSANOW, &normal);
  kill(keeper, SIGKILL);
  while (waitpid(keeper, NULL, 0) < 0 && errno == EINTR) continue;
  drop_lifeline();
}

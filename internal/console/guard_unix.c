//go:build unix

// Restores a terminal before a signal ends the process, by wrapping Go's handler.

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <termios.h>

#include <uv.h>

static int terminal;
static struct termios normal, changed;
static atomic_int armed, handlers_running;

// Go's handler returns only if the process survives the signal.
static void on_signal(gouv_handler go_handler, int signum, siginfo_t* info, void* context) {
  handlers_running++;
  int guarding = armed;
  if (guarding) tcsetattr(terminal, TCSANOW, &normal);
  go_handler(signum, info, context);
  if (guarding) tcsetattr(terminal, TCSANOW, &changed);
  handlers_running--;
}

int gouv_guard_note(int fd) {
  terminal = fd;
  return tcgetattr(fd, &normal) == 0 ? 0 : -errno;
}

int gouv_guard_start(void) {
  if (tcgetattr(terminal, &changed) != 0) return -errno;
  static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGTERM, SIGPIPE};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) gouv_signal_wrap(fatal[i], on_signal);
  armed = 1;
  return 0;
}

void gouv_guard_stop(void) {
  armed = 0;
  while (handlers_running > 0) sched_yield();
  tcsetattr(terminal, TCSANOW, &normal);
}

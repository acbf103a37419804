//go:build unix

// Gives a child the limit on open files that the program started with.
//
// Go raises the limit to just below the hard one, which breaks children that use select.
// os/exec undoes that for a child, unless the program has set its own, and so does this.

#define _GNU_SOURCE  // for prlimit

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include <uv.h>

static struct rlimit original_limit;

void gouv_save_file_limit(void) { getrlimit(RLIMIT_NOFILE, &original_limit); }

static int limit_was_raised(void) {
  struct rlimit now;
  return getrlimit(RLIMIT_NOFILE, &now) == 0 && now.rlim_max == original_limit.rlim_max &&
         now.rlim_cur == now.rlim_max - 1 && now.rlim_cur > original_limit.rlim_cur;
}

// A function for the child of this thread's next fork to call first. Other forks are left alone.
static _Thread_local void (*in_child)(void);

static void after_fork(void) {
  if (in_child) in_child();
}

static void watch_forks(void) { pthread_atfork(NULL, NULL, after_fork); }

static int spawn_with(void (*first)(void), uv_loop_t* loop, uv_process_t* process, const uv_process_options_t* options) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  in_child = first;
  int status = uv_spawn(loop, process, options);
  in_child = NULL;
  return status;
}

static void restore_limit(void) { setrlimit(RLIMIT_NOFILE, &original_limit); }

#ifdef __linux__

// After 1.52.1, libuv uses posix_spawn, which runs no code of ours in the child. It still
// forks to set a group, so it is asked for the group that the child has anyway.
static int uses_posix_spawn(const uv_process_options_t* options) {
  return uv_version() > 0x013401 && !(options->flags & (UV_PROCESS_SETUID | UV_PROCESS_SETGID));
}

// Reports whether a child may set its own group: a seccomp filter may kill it for that, and a
// user namespace may lack the group. The test changes nothing, and as a bare system call
// involves only this thread.
static int can_set_own_group(void) {
#ifdef SYS_setresgid32
  const long call = SYS_setresgid32;
#else
  const long call = SYS_setresgid;
#endif
  gid_t real = getgid();
  return real == getegid() && prctl(PR_GET_SECCOMP) <= 0 && syscall(call, -1, real, -1) == 0;
}

// Before it sets a group, libuv drops the supplementary ones if it has the right to. So the
// child suspends that right, until exec works its rights out anew.
static void restore_limit_and_keep_groups(void) {
  enum { VERSION_3 = 0x20080522, SET_GROUPS = 1 << 6 };  // of <linux/capability.h>, which musl lacks
  struct { uint32_t version; int pid; } header = {VERSION_3, 0};
  struct { uint32_t effective, permitted, inheritable; } rights[2];
  restore_limit();
  if (syscall(SYS_capget, &header, rights) != 0) return;
  rights[0].effective &= ~SET_GROUPS;
  syscall(SYS_capset, &header, rights);
}

static int spawn_despite_posix_spawn(uv_loop_t* loop, uv_process_t* process, uv_process_options_t options) {
  if (can_set_own_group()) {
    options.flags |= UV_PROCESS_SETGID;
    options.gid = getgid();
    return spawn_with(restore_limit_and_keep_groups, loop, process, &options);
  }
  int status = uv_spawn(loop, process, &options);  // the next best is to change it as it starts
  if (status == 0) prlimit(uv_process_get_pid(process), RLIMIT_NOFILE, &original_limit, NULL);
  return status;
}

#endif

int gouv_spawn(uv_loop_t* loop, uv_process_t* process, const uv_process_options_t* options) {
  if (!limit_was_raised()) return uv_spawn(loop, process, options);
#ifdef __linux__
  if (uses_posix_spawn(options)) return spawn_despite_posix_spawn(loop, process, *options);
#endif
  return spawn_with(restore_limit, loop, process, options);
}

// The C bridge of go-libuv, defined in the uv_*.c files.
//
// This file shadows libuv's own uv.h. Keep only declarations here: the build
// cache does not rebuild the packages that include it when it changes. The files
// beside it say <uv.h>, or clang would warn of the line below.

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN  // halves the time that cgo takes on Windows
#endif
#include_next <uv.h>

#ifndef GOUV_H
#define GOUV_H

#include <stdint.h>

#if UV_VERSION_HEX < 0x012c02
#error "go-libuv needs libuv 1.44.2 or later"
#endif

// What is newer than 1.44.2. A program must link and load without it, so the
// functions are weak, or else in uv_newer.c. Go checks the version before each call.

#if UV_VERSION_HEX < 0x012d00
typedef enum { UV_CLOCK_MONOTONIC, UV_CLOCK_REALTIME } uv_clock_id;
typedef struct {
  int64_t tv_sec;
  int32_t tv_nsec;
} uv_timespec64_t;
typedef struct {
  char* groupname;
  unsigned long gid;
  char** members;
} uv_group_t;
typedef struct {
  uint64_t loop_count, events, events_waiting;
  uint64_t* reserved[13];
} uv_metrics_t;
#endif

enum {
  GOUV_LOOP_USE_IO_URING_SQPOLL = 2,
  GOUV_TCP_REUSEPORT = 2,
  GOUV_UDP_REUSEPORT = 64,
  GOUV_TTY_MODE_RAW_VT = 3,
};

#ifdef __ELF__
#define GOUV_NEWER __attribute__((weak))
#else
#define GOUV_NEWER
#endif
GOUV_NEWER int uv_clock_gettime(uv_clock_id, uv_timespec64_t*);
GOUV_NEWER uint64_t uv_get_available_memory(void);
GOUV_NEWER int uv_getrusage_thread(uv_rusage_t*);
GOUV_NEWER int uv_metrics_info(uv_loop_t*, uv_metrics_t*);
GOUV_NEWER void uv_os_free_group(uv_group_t*);
GOUV_NEWER int uv_os_get_group(uv_group_t*, uv_uid_t);
GOUV_NEWER int uv_os_get_passwd2(uv_passwd_t*, uv_uid_t);
GOUV_NEWER int uv_pipe_bind2(uv_pipe_t*, const char*, size_t, unsigned);
GOUV_NEWER int uv_pipe_connect2(uv_connect_t*, uv_pipe_t*, const char*, size_t, unsigned, uv_connect_cb);
GOUV_NEWER int uv_tcp_keepalive_ex(uv_tcp_t*, int, unsigned, unsigned, unsigned);
GOUV_NEWER int uv_udp_open_ex(uv_udp_t*, uv_os_sock_t, unsigned);
GOUV_NEWER int uv_udp_try_send2(uv_udp_t*, unsigned, uv_buf_t*[], unsigned[], struct sockaddr*[], unsigned);

// The type of a buffer's length, which differs between systems.
typedef __typeof__(((uv_buf_t*)0)->len) gouv_length;

// What uv_start.c, uv_signal.c and uv_spawn.c do for Unix, and uv_windows.c for Windows.
void gouv_start(void);
int gouv_prepare_process(void);
int gouv_signal_prepare(int signum);
void gouv_queue_first_job(uv_loop_t* loop, uv_work_t* req, uv_work_cb work);
int gouv_spawn(uv_loop_t* loop, uv_process_t* process, const uv_process_options_t* options);

// Whether the user has let file requests go through io_uring.
void gouv_allow_io_uring(void);
int gouv_io_uring_is_allowed(void);

// Loops.
int gouv_loop_init(uv_loop_t* loop);
int gouv_loop_configure(uv_loop_t* loop, int option);
void gouv_forget_stack(void);
void gouv_loop_set_id(uv_loop_t* loop, uintptr_t id);

// Handles.
uv_handle_t* gouv_handle_new(uv_handle_type type, uintptr_t id);
intptr_t gouv_fileno(const uv_handle_t* handle);
int gouv_handle_is_listed(uv_loop_t* loop, const uv_handle_t* handle);

// Requests. A job is a uv_work_t that tells whether it has run.
typedef struct {
  uv_work_t req;
  int has_run;
} gouv_job_t;

size_t gouv_req_size(uv_req_type type);
uv_req_t* gouv_req_new(uv_req_type type, uintptr_t id, size_t size);
int gouv_req_peek(uv_req_t* req, ssize_t* status);
void gouv_job_has_run(uv_work_t* req);
void gouv_req_free(uv_req_t* req);
int gouv_pool_start(const char* size);
int gouv_queue_work(uv_loop_t* loop, uv_work_t* req);

// Only on Unix.
int gouv_is_program(void);
void gouv_save_file_limit(void);
void gouv_start_sentinels(void);
int gouv_signal_is_shared(int signum);
int gouv_signal_is_default(int signum);
void gouv_signal_set_default(int signum);
int gouv_signal_needs_no_channel(int signum);
void gouv_signal_share(int signum);
#ifndef _WIN32
typedef void (*gouv_handler)(int, siginfo_t*, void*);
typedef void (*gouv_wrapper)(gouv_handler, int, siginfo_t*, void*);
void gouv_signal_wrap(int signum, gouv_wrapper);
#endif

// Trampolines.
void gouv_on_close(uv_handle_t*);
void gouv_on_timer(uv_timer_t*);
void gouv_on_idle(uv_idle_t*);
void gouv_on_spin(uv_idle_t*);
void gouv_on_prepare(uv_prepare_t*);
void gouv_on_check(uv_check_t*);
void gouv_on_async(uv_async_t*);
void gouv_on_poll(uv_poll_t*, int, int);
void gouv_on_signal(uv_signal_t*, int);
void gouv_on_exit(uv_process_t*, int64_t, int);
void gouv_on_fs_event(uv_fs_event_t*, const char*, int, int);
void gouv_on_fs_poll(uv_fs_poll_t*, int, const uv_stat_t*, const uv_stat_t*);
void gouv_after_connect(uv_connect_t*, int);
void gouv_after_write(uv_write_t*, int);
void gouv_after_shutdown(uv_shutdown_t*, int);
void gouv_after_send(uv_udp_send_t*, int);
void gouv_after_fs(uv_fs_t*);
void gouv_after_work(uv_work_t*, int);
void gouv_after_getaddrinfo(uv_getaddrinfo_t*, int, struct addrinfo*);
void gouv_after_getnameinfo(uv_getnameinfo_t*, int, const char*, const char*);
void gouv_after_random(uv_random_t*, int, void*, size_t);

#endif

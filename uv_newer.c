// Only ELF lets a weak function be absent when a program is linked. Elsewhere,
// these stand in for what the libuv of the build does not have yet.

#ifndef __ELF__

#include <uv/errno.h>
#include <uv/version.h>

#define ABSENT(name) \
  int name(void) { return UV__ENOSYS; }

#if UV_VERSION_HEX < 0x012d00
ABSENT(uv_clock_gettime)
ABSENT(uv_metrics_info)
ABSENT(uv_os_free_group)
ABSENT(uv_os_get_group)
ABSENT(uv_os_get_passwd2)
unsigned long long uv_get_available_memory(void) { return 0; }  // unknown
#endif

#if UV_VERSION_HEX < 0x012e00
ABSENT(uv_pipe_bind2)
ABSENT(uv_pipe_connect2)
#endif

#if UV_VERSION_HEX < 0x013200
ABSENT(uv_getrusage_thread)
ABSENT(uv_udp_try_send2)
#endif

#if UV_VERSION_HEX < 0x013400
ABSENT(uv_tcp_keepalive_ex)
ABSENT(uv_udp_open_ex)
#endif

#endif

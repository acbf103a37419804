package libuv

// #include "uv.h"
import "C"

// Handle is what every type in package handles can do.
type Handle interface {
	Close(onClose func()) error
	IsActive() bool
	IsClosing() bool
	Ref() error
	Unref() error
	HasRef() bool
	Loop() *Loop
	Type() HandleType
}

// HandleType is a uv_handle_type.
type HandleType int

// The types of handle. A descriptor can also be a FileHandle or an UnknownHandle.
const (
	UnknownHandle HandleType = C.UV_UNKNOWN_HANDLE
	AsyncHandle   HandleType = C.UV_ASYNC
	CheckHandle   HandleType = C.UV_CHECK
	FSEventHandle HandleType = C.UV_FS_EVENT
	FSPollHandle  HandleType = C.UV_FS_POLL
	IdleHandle    HandleType = C.UV_IDLE
	PipeHandle    HandleType = C.UV_NAMED_PIPE
	PollHandle    HandleType = C.UV_POLL
	PrepareHandle HandleType = C.UV_PREPARE
	ProcessHandle HandleType = C.UV_PROCESS
	SignalHandle  HandleType = C.UV_SIGNAL
	TCPHandle     HandleType = C.UV_TCP
	TimerHandle   HandleType = C.UV_TIMER
	TTYHandle     HandleType = C.UV_TTY
	UDPHandle     HandleType = C.UV_UDP
	FileHandle    HandleType = C.UV_FILE
)

// String wraps uv_handle_type_name.
func (t HandleType) String() string {
	if name := C.uv_handle_type_name(C.uv_handle_type(t)); name != nil {
		return C.GoString(name)
	}
	return "unknown"
}

// Family is an address family.
type Family int

// The address families.
const (
	AnyFamily Family = C.AF_UNSPEC
	IPv4      Family = C.AF_INET
	IPv6      Family = C.AF_INET6
)

package libuv

// #include "uv.h"
import "C"

import "fmt"

// A Release is a version of libuv, as 0xMMmmpp. Releases compare as numbers.
type Release uint32

// HeaderVersion is UV_VERSION_HEX: the release that the program was compiled
// against.
const HeaderVersion Release = C.UV_VERSION_HEX

// Version wraps uv_version: the release that the program is running on.
func Version() Release { return Release(C.uv_version()) }

// AtLeast reports whether r is major.minor.0 or later.
func (r Release) AtLeast(major, minor int) bool { return int(r) >= major<<16|minor<<8 }

// String formats r as "1.44.2".
func (r Release) String() string { return fmt.Sprintf("%d.%d.%d", r>>16, uint8(r>>8), uint8(r)) }

// VersionString wraps uv_version_string: [Version] with any suffix, such as
// "1.53.0-dev".
func VersionString() string { return C.GoString(C.uv_version_string()) }

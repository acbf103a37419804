package sysinfo

// #include "uv.h"
import "C"

import "unsafe"

// User is a uv_passwd_t.
type User struct {
	Name        string
	UID, GID    int // -1 on Windows
	Shell, Home string
}

// CurrentUser wraps uv_os_get_passwd: the entry of the effective user.
func CurrentUser() (User, error) {
	var entry C.uv_passwd_t
	return userOf(&entry, check("uv_os_get_passwd", C.uv_os_get_passwd(&entry)))
}

// LookupUser wraps uv_os_get_passwd2. It needs libuv 1.45.
func LookupUser(uid int) (User, error) {
	var entry C.uv_passwd_t
	return userOf(&entry, since("uv_os_get_passwd2", 45, func() C.int {
		if !fits[uint32](uid) {
			return C.UV_ENOENT
		}
		return C.uv_os_get_passwd2(&entry, C.uv_uid_t(uid))
	}))
}

func userOf(entry *C.uv_passwd_t, err error) (User, error) {
	if err != nil {
		return User{}, err
	}
	defer C.uv_os_free_passwd(entry)
	return User{C.GoString(entry.username), idOf(entry.uid), idOf(entry.gid), C.GoString(entry.shell), C.GoString(entry.homedir)}, nil
}

// idOf keeps the -1 of a system that has no ids.
func idOf(id C.ulong) int { return int(C.long(id)) }

// Group is a uv_group_t.
type Group struct {
	Name    string
	GID     int
	Members []string
}

// LookupGroup wraps uv_os_get_group. It needs libuv 1.45.
func LookupGroup(gid int) (Group, error) {
	var entry C.uv_group_t
	if err := since("uv_os_get_group", 45, func() C.int {
		if !fits[uint32](gid) {
			return C.UV_ENOENT
		}
		return C.uv_os_get_group(&entry, C.uv_uid_t(gid))
	}); err != nil {
		return Group{}, err
	}
	defer C.uv_os_free_group(&entry)
	group := Group{Name: C.GoString(entry.groupname), GID: int(entry.gid)}
	for member := entry.members; *member != nil; member = (**C.char)(unsafe.Add(unsafe.Pointer(member), unsafe.Sizeof(*member))) {
		group.Members = append(group.Members, C.GoString(*member))
	}
	return group, nil
}

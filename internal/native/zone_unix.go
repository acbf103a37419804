//go:build unix

package native

/*
#include <sys/socket.h>
#include <net/if.h>
*/
import "C"

// interfaceIndex returns zero if there is no such interface.
func interfaceIndex(name string) uint32 {
	var texts Strings
	defer texts.Free()
	return uint32(C.if_nametoindex((*C.char)(texts.Add(name))))
}

// interfaceName returns nothing if there is no such interface.
func interfaceName(index uint32) string {
	var name [C.IF_NAMESIZE]C.char
	return C.GoString(C.if_indextoname(C.uint(index), &name[0]))
}

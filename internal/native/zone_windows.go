package native

import "net"

// interfaceIndex takes the name that users see, as package net does. It returns zero if
// there is no such interface.
func interfaceIndex(name string) uint32 {
	found, err := net.InterfaceByName(name)
	if err != nil {
		return 0
	}
	return uint32(found.Index)
}

// interfaceName leaves a zone as the number that Windows itself writes.
func interfaceName(uint32) string { return "" }

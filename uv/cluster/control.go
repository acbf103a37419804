package cluster

import "github.com/go-libuv/libuv"

// A controlMessage is a frame of the cluster's own, with no topic. Its fields' names are part
// of the wire format.
type controlMessage struct {
	Act      action
	Listener uint32      `json:",omitzero"` // the worker's number for it
	Place    endpoint    `json:",omitzero"`
	Address  string      `json:",omitzero"` // that was bound
	Code     libuv.Errno `json:",omitzero"`
	Cause    string      `json:",omitzero"`
}

type action string

const (
	actOnline    action = "online"
	actBind      action = "bind" // is answered by bound
	actBound     action = "bound"
	actListening action = "listening"
	actUnlisten  action = "unlisten"
	actLeave     action = "leave" // an order from the primary, or notice from a worker
)

// An endpoint is what a worker asks to listen on. Index tells apart the listeners that one
// worker has on port 0.
type endpoint struct {
	Network, Address string
	Index            int
}

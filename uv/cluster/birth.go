package cluster

import "os"

// idVariable is how a process learns that it is a worker. It then has these
// descriptors, from 3 up.
const idVariable = "GO_LIBUV_WORKER_ID"

const (
	channelFile  = iota // a socket for messages
	handlesFile         // a socket for passing others
	lifelineFile        // a pipe that ends with the primary
	birthFiles
)

// A birth is what a worker has from its primary.
type birth struct {
	id    int // zero in a primary
	files [birthFiles]*os.File
}

package cluster

import "os"

// idVariable is how a process learns that it is a worker. It then has these
// descriptors, from 3 up.
const idVariable = "GO_LIBUV_WORKER_ID"

const (
	channelFile     = iota // a socket for messages
	handlesFile            // a socket for passing others
	primaryPipeFile        // a pipe that ends with the primary
	workerFiles
)

// A workerEnv is what a worker inherits from its primary.
type workerEnv struct {
	id    int // zero in a primary
	files [workerFiles]*os.File
}

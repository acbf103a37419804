package cluster

import (
	"cmp"
	"errors"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/events"
	"github.com/go-libuv/libuv/uv/uvexec"
)

// DefaultTimeout is the default of [Config.Timeout].
const DefaultTimeout = 30 * time.Second

var (
	// ErrShutDown refuses to start a worker after [Primary.Shutdown].
	ErrShutDown = errors.New("the cluster is shut down")

	errNotPrimary = errors.New("this process is a worker; ask cluster.IsPrimary first")
	errConfig     = errors.New("the configuration has an unknown Policy, or a negative Timeout")
)

// IsPrimary reports whether this process was started by anything but [Primary.Fork].
// Any goroutine may call it.
func IsPrimary() bool { return inherited.id == 0 }

// A Policy says which worker gets a connection.
type Policy int

const (
	// RoundRobin has the primary accept, and deal to the workers in turn. It passes
	// over one that has not yet taken its last connection.
	RoundRobin Policy = iota
	// Shared is SCHED_NONE: every worker accepts from the one socket. That costs less
	// for each connection, but the system may favour a few workers.
	Shared
)

// Config has the options of [NewPrimary]. The zero value is the default.
type Config struct {
	// Program is what workers run. If empty, it is whatever file is then at the path
	// that this program was started by, with any links on it followed anew.
	Program string
	// Args do not include the program's name. If nil, they are this process's.
	Args   []string
	Policy Policy
	// Timeout is how long [Primary.Restart] and [Primary.Shutdown] wait for a worker
	// before they kill it, and how long a port that has lost its last worker waits for
	// another. Zero is [DefaultTimeout].
	Timeout time.Duration
}

// A Primary starts workers and owns their ports. Its workers keep the loop alive, and
// end when the loop does. Its methods belong to the loop.
type Primary struct {
	loop        *uv.Loop
	config      Config
	primaryPipe *os.File // the workers' end of a pipe that closes with the primary

	workers  []*Worker
	lastID   int
	ports    map[endpoint]*port
	restarts *uv.Mutex
	shutDown bool

	onFork, onExit events.Emitter[*Worker]
}

// NewPrimary returns a cluster that has no workers yet. It fails in a worker.
func NewPrimary(l *uv.Loop, config Config) (p *Primary, err error) {
	const op = "cluster.NewPrimary"
	if err := l.Check(op); err != nil {
		return nil, err
	}
	switch {
	case !IsPrimary():
		return nil, uverr.Refuse(op, errNotPrimary)
	case runtime.GOOS == "windows":
		return nil, uverr.Unsupported(op, "a cluster")
	case config.Policy != RoundRobin && config.Policy != Shared, config.Timeout < 0:
		return nil, uverr.Refuse(op, errConfig)
	}
	if config.Program == "" {
		config.Program, err = ownProgram()
		if err != nil {
			return nil, err
		}
	}
	if config.Args == nil {
		config.Args = os.Args[1:]
	}
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	theirs, ours, err := handles.PipePair()
	if err != nil {
		return nil, err
	}
	l.AddCleanup(func() { _, _ = theirs.Close(), ours.Close() })
	return &Primary{loop: l, config: config, primaryPipe: theirs, ports: map[endpoint]*port{}, restarts: uv.NewMutex(l)}, nil
}

// Workers returns those that have not exited, oldest first.
func (p *Primary) Workers() []*Worker {
	module.Own(p.loop, "cluster.Primary.Workers")
	return slices.Clone(p.workers)
}

// OnFork listens for each new worker, on the tick after it is forked. That is before
// its other events, so it is the place to listen for them.
func (p *Primary) OnFork(fn func(*Worker)) (remove func()) {
	return module.Listen(p.loop, "cluster.Primary.OnFork", &p.onFork, fn)
}

// OnExit listens for the exit of any worker, after that worker's own listeners. To
// replace those that die, fork another unless it is [Worker.Retired].
func (p *Primary) OnExit(fn func(*Worker, uvexec.Exit)) (remove func()) {
	const op = "cluster.Primary.OnExit"
	module.Accept(p.loop, op, fn != nil)
	return module.Listen(p.loop, op, &p.onExit, func(w *Worker) { fn(w, w.exit) })
}

package cluster

import (
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/internal/inet"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv"
)

var (
	errNotWorker = errors.New("this process is no worker; ask cluster.IsPrimary first")
	errJoined    = errors.New("this process has joined already")
)

var joined atomic.Bool

// A Member is a worker process as it sees itself. It keeps the loop alive until it
// disconnects. Its methods belong to the loop.
type Member struct {
	channel
	sockets *handles.Pipe

	listeners    map[uint32]*Listener
	lastListener uint32
	openWork     int // connections, and servers that are shutting down
	leaving      bool

	onLeave, onDisconnect module.Signal
}

// Join connects a worker to its primary, which then emits online. It can be called once
// in a process.
//
// If the primary ends, for whatever reason, the loop is stopped. A worker that is still
// running a second later exits with code 1, whether or not it has joined.
func Join(l *uv.Loop) (*Member, error) {
	const op = "cluster.Join"
	if err := l.Check(op); err != nil {
		return nil, err
	}
	if IsPrimary() {
		return nil, uverr.Refuse(op, errNotWorker)
	}
	joinedBefore := joined.Swap(true)
	if joinedBefore {
		return nil, uverr.Refuse(op, errJoined)
	}
	defer inherited.files[channelFile].Close()
	defer inherited.files[handlesFile].Close()
	sockets, err := inet.OpenPipe(l.Raw(), inherited.files[handlesFile], true)
	if err != nil {
		return nil, err
	}
	messages, err := inet.OpenPipe(l.Raw(), inherited.files[channelFile], false)
	if err != nil {
		uverr.Must(sockets.Close(nil))
		return nil, err
	}
	m := &Member{sockets: sockets, listeners: map[uint32]*Listener{}}
	m.open(l, messages, m.handleControl, m.channelEnded)
	receiveSockets(l, sockets, m.listeners)
	m.sendControl(controlMessage{Act: actOnline})
	return m, nil
}

// handleControl acts on a control message from the primary.
func (m *Member) handleControl(message controlMessage) {
	if message.Act == actLeave {
		m.Disconnect()
	} else if listener := m.listeners[message.Listener]; listener != nil && message.Act == actBound {
		listener.bound(message)
	}
}

func (m *Member) channelEnded() {
	uverr.Must(m.sockets.Close(nil))
	if !m.leaving || m.openWork > 0 { // it is the primary that has gone
		defer m.loop.Stop()
	}
	m.onDisconnect.Emit(struct{}{})
}

// ID returns what [Worker.ID] does in the primary. Any goroutine may call it.
func (m *Member) ID() int { return inherited.id }

// Disconnect leaves the cluster gently. It closes the listeners, emits leave, waits for
// their connections to close, and then ends the channel and emits disconnect. The process
// goes on for as long as anything else keeps its loop alive. Later calls do nothing.
func (m *Member) Disconnect() {
	if !module.OwnUnlessStopped(m.loop, "cluster.Member.Disconnect") || m.leaving {
		return
	}
	m.leaving = true
	m.sendControl(controlMessage{Act: actLeave})
	m.openWork++
	defer m.endWork()
	for _, number := range slices.Sorted(maps.Keys(m.listeners)) {
		if listener := m.listeners[number]; listener != nil { // a server's Shutdown may close another
			listener.Close()
		}
	}
	m.onLeave.Emit(struct{}{})
}

// endWork counts off a connection or a server. The last of a worker that is leaving ends its
// channel.
func (m *Member) endWork() {
	m.openWork--
	if m.leaving && m.openWork == 0 {
		m.stream.End()
	}
}

// OnLeave listens for the start of [Member.Disconnect], whoever asked for it. It is the
// time to end connections that would stay open. Messages can still be sent.
func (m *Member) OnLeave(fn func()) (remove func()) {
	return module.ListenFor(m.loop, "cluster.Member.OnLeave", &m.onLeave, fn)
}

// OnDisconnect listens for the end of the primary's messages.
func (m *Member) OnDisconnect(fn func()) (remove func()) {
	return module.ListenFor(m.loop, "cluster.Member.OnDisconnect", &m.onDisconnect, fn)
}

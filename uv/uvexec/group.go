package uvexec

import (
	"errors"
	"os"
	"syscall"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
	"github.com/go-libuv/libuv/uv"
)

// groupCheckInterval is how often a group that has lost its leader is checked for members.
const groupCheckInterval = 50 * time.Millisecond

// A group is the process group of a detached child, which may outlive that child.
//
// The group has its leader's id, which the system reuses only once no member is left. No
// event tells of that, so a group without a leader is watched, and never signalled again
// after it was seen to be empty or the id was seen in use.
type group struct {
	loop *uv.Loop
	id   int // zero once there is nothing to signal

	watch  *uv.Timer // nil while the leader lives
	kill   *uv.Timer // nil until the group is being stopped
	forget func()    // removes the clean-up that kills it; nil unless both timers are set

	unreferenced bool
}

// signal signals the group. That can fail only if the members are gone, or have become another
// user's.
func (g *group) signal(sig os.Signal) {
	if g.watch != nil {
		g.check()
	}
	if g.id != 0 {
		_ = handles.Kill(-g.id, sig)
	}
}

func exists(id int) bool { return !errors.Is(handles.Kill(id, syscall.Signal(0)), libuv.ESRCH) }

func (g *group) check() {
	if g.id != 0 && (!exists(-g.id) || exists(g.id)) {
		g.release()
	}
}

// leaderExited follows the reaping of the leader.
func (g *group) leaderExited() {
	g.check()
	if g.id != 0 {
		g.watch = g.loop.SetInterval(groupCheckInterval, g.check)
		g.watch.Unref()
		g.holdLoop()
	}
}

// killAfter has whatever is left of the group killed after d.
func (g *group) killAfter(d time.Duration) {
	if g.id != 0 {
		g.kill = g.loop.SetTimeout(d, g.killNow)
		g.kill.Unref()
		g.holdLoop()
	}
}

func (g *group) killNow() {
	g.signal(os.Kill)
	g.release()
}

// holdLoop keeps the loop alive for the kill, once the leader no longer does.
func (g *group) holdLoop() {
	if g.watch == nil || g.kill == nil {
		return
	}
	g.forget = g.loop.AddCleanup(g.killNow)
	if !g.unreferenced {
		g.kill.Ref()
	}
}

// childClosed lets go of a group that nobody has stopped, and nobody now can.
func (g *group) childClosed() {
	if g.kill == nil {
		g.release()
	}
}

func (g *group) release() {
	g.id = 0
	g.watch.Stop()
	g.kill.Stop()
	if g.forget != nil {
		g.forget()
	}
}

//go:build unix

package cluster_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/cluster"
	"github.com/go-libuv/libuv/uv/uvexec"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvnet"
)

type sample struct {
	Number int
	Text   string
}

const (
	samples cluster.Topic[sample] = "samples"
	blobs   cluster.Topic[[]byte] = "blobs"
	orders  cluster.Topic[string] = "orders"
	notes   cluster.Topic[string] = "notes"
)

var user uv.Local[string]

// The test binary is also the workers' program. Its first argument is a role.
func TestMain(m *testing.M) {
	if os.Getenv("GOUV_EMULATOR") == "qemu" {
		fmt.Println("skipped: under qemu, the system cannot start this program again as a worker")
		return
	}
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		_ = os.Setenv("GORACE", "atexit_sleep_ms=0") // or each child takes a second to exit
		m.Run()
		return
	}
	if err := uv.Run(roles[os.Args[1]]); err != nil {
		log.Fatal(err)
	}
}

var roles = map[string]func(l *uv.Loop){
	// It greets each connection with its id, and then echoes.
	"greeter": func(l *uv.Loop) {
		m := join(l)
		if fate() == "idle" {
			note(m, "idle")
			l.Hold()
			m.OnDisconnect(l.Stop)
			return
		}
		listening := m.Listen(os.Args[2], os.Args[3], func(s *uvnet.Socket) {
			_, _ = s.Send(fmt.Appendln(nil, m.ID()))
			s.OnData(func(p []byte) { _, _ = s.Send(p) })
		})
		uv.ThenCatch(listening, func(listener *cluster.Listener) (bool, error) {
			orders.On(m, func(order string) {
				if order == "close" {
					listener.Close()
					note(m, "closed")
				}
			})
			return true, nil
		}, func(err error) (bool, error) { return notes.Send(m, err.Error()) })
	},
	"http": func(l *uv.Loop) {
		m := join(l)
		m.Serve("tcp", "127.0.0.1:0", testkit.Must(uvhttp.NewServer(l, func(_ *uv.Task, w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, m.ID())
		})))
	},
	"two ports": func(l *uv.Loop) {
		m := join(l)
		for range 2 {
			m.Listen("tcp", "127.0.0.1:0", (*uvnet.Socket).Close)
		}
	},
	// Its first server closes the second's listener.
	"linked servers": func(l *uv.Loop) {
		m, first := join(l), &closer{loop: l}
		m.Serve("tcp", "127.0.0.1:0", first)
		uv.Convert(m.Listen("tcp", "127.0.0.1:0", (*uvnet.Socket).Close), func(second *cluster.Listener) bool {
			first.other = second
			note(m, "linked")
			return true
		})
	},
	"mirror": func(l *uv.Loop) {
		m := join(l)
		samples.On(m, func(p sample) { testkit.Must(samples.Send(m, p)) })
		blobs.On(m, func(p []byte) { testkit.Must(notes.Send(m, string(p))) })
	},
	// It tells each connection which values its callbacks had.
	"values": func(l *uv.Loop) {
		var m *cluster.Member
		user.Run(l, "joiner", func() { m = join(l) })
		user.Run(l, "listener", func() {
			m.Listen("tcp", "127.0.0.1:0", func(s *uvnet.Socket) {
				atAccept, _ := user.Get(l)
				s.OnData(func([]byte) {
					atData, _ := user.Get(l)
					_, _ = s.Send(fmt.Appendf(nil, "%q %q\n", atAccept, atData))
				})
			})
		})
	},
	"is primary": func(*uv.Loop) { fmt.Print(cluster.IsPrimary()) },
	// A primary with a worker of the role that follows.
	"primary": func(l *uv.Loop) {
		w := testkit.Must(testkit.Must(cluster.NewPrimary(l, cluster.Config{Args: os.Args[2:]})).Fork())
		w.OnOnline(func() { fmt.Println("ready") })
	},
	// It leaves its directory, points the link that follows at another release, and restarts.
	"deploying primary": func(l *uv.Loop) {
		_ = os.Chdir("/")
		p := testkit.Must(cluster.NewPrimary(l, cluster.Config{Args: []string{"mirror"}}))
		testkit.Must(p.Fork()).OnOnline(func() {
			_, _ = os.Remove(os.Args[2]), os.Symlink("new", os.Args[2])
			uv.AllSettled(l, p.Restart()).Finally(func() { p.Shutdown() })
		})
	},
	"stopping primary": func(*uv.Loop) {
		other := testkit.Must(uv.Start())
		_ = other.Post(func() {
			config := cluster.Config{Args: []string{"says goodbye"}}
			testkit.Must(testkit.Must(cluster.NewPrimary(other, config)).Fork()).OnOnline(other.Stop)
		})
		time.Sleep(time.Hour)
	},
	"never joins": func(*uv.Loop) {
		fmt.Println("ready")
		time.Sleep(time.Hour)
	},
	"says goodbye": func(l *uv.Loop) {
		join(l).OnDisconnect(func() { fmt.Println("disconnect") })
		l.OnExit(func(error) { fmt.Println("exit") })
		l.Hold()
	},
}

type closer struct {
	loop  *uv.Loop
	other *cluster.Listener
}

func (*closer) Serve(s *uvnet.Socket) { s.Close() }

func (c *closer) Shutdown(context.Context) *uv.Promise[struct{}] {
	c.other.Close()
	return uv.Resolved(c.loop, struct{}{})
}

// join adds what every role has. A file named by FATE makes a new worker do as it says.
func join(l *uv.Loop) *cluster.Member {
	m := testkit.Must(cluster.Join(l))
	obey := func(order string) {
		switch order {
		case "block":
			note(m, "blocked")
			time.Sleep(time.Hour)
		case "exit":
			note(m, "last words")
			os.Exit(3)
		case "leave":
			m.Disconnect()
		case "exhaust":
			exhaustDescriptors(m)
		case "misuse":
			note(m, testkit.ErrorOf(cluster.Join(l)), "; ", testkit.ErrorOf(cluster.NewPrimary(l, cluster.Config{})))
		case "spawn":
			script := `"$1" "is primary"; for fd in 3 4 5; do test -e /dev/fd/$fd && echo " $fd"; done; true`
			uv.Then(uvexec.Run(l, uvexec.Shell(script, os.Args[0])), func(r uvexec.Result) (bool, error) {
				return notes.Send(m, string(r.Stdout))
			})
		}
	}
	orders.On(m, obey)
	obey(fate())
	return m
}

func fate() string {
	text, _ := os.ReadFile(os.Getenv("FATE"))
	return string(text)
}

func note(m *cluster.Member, values ...any) { testkit.Must(notes.Send(m, fmt.Sprint(values...))) }

// exhaustDescriptors lasts until the next order.
func exhaustDescriptors(m *cluster.Member) {
	var limit syscall.Rlimit
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 3, Max: limit.Max})
	orders.On(m, func(string) { _ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) })
	note(m, "exhausted")
}

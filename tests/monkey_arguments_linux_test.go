package tests

import (
	"io/fs"
	"net/netip"
	"os"
	"reflect"
	"strings"
	"syscall"
	"time"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/handles"
)

func pick[T any](m *monkey, choices ...T) T { return choices[m.IntN(len(choices))] }

var (
	addresses = []netip.AddrPort{
		netip.MustParseAddrPort("127.0.0.1:7000"), netip.MustParseAddrPort("127.0.0.1:7001"),
		netip.MustParseAddrPort("[::1]:7000"), netip.MustParseAddrPort("0.0.0.0:0"),
		netip.MustParseAddrPort("239.255.0.1:7000"), {},
	}
	payloads = [][]byte{nil, {1}, make([]byte, 3000), make([]byte, 1<<20)}
)

func (m *monkey) argument(t reflect.Type) reflect.Value {
	value := reflect.New(t).Elem()
	switch target := value.Addr().Interface().(type) {
	case **libuv.Loop:
		*target = m.loop
	case *netip.AddrPort:
		*target = pick(m, addresses[0], pick(m, addresses...))
	case *netip.Addr:
		*target = pick(m, addresses...).Addr()
	case *string:
		*target = pick(m, "a", "a", ".", "file", "@a", "\x00a\x00", "", "a\x00", strings.Repeat("a", 300))
	case *bool:
		*target = m.IntN(2) == 0
	case *time.Duration:
		*target = pick(m, 0, time.Millisecond, time.Hour, -1)
	case *[]byte:
		*target = pick(m, payloads...)
	case *[][]byte:
		*target = [][]byte{pick(m, payloads...), nil, pick(m, payloads...)}[:m.IntN(4)]
	case *[]handles.Datagram:
		*target = []handles.Datagram{{Data: pick(m, payloads...), Addr: pick(m, addresses...)}, {}}[:m.IntN(3)]
	case *os.Signal:
		*target = pick[os.Signal](m, syscall.SIGWINCH, syscall.SIGCHLD, syscall.SIGKILL, syscall.Signal(0), syscall.Signal(999), nil)
	case *syscall.Conn:
		*target = m.file()
	case *libuv.Family:
		*target = pick(m, libuv.IPv4, libuv.IPv4, libuv.IPv6, libuv.AnyFamily, 5)
	case *handles.UDPOptions:
		*target = handles.UDPOptions{Family: libuv.IPv4, Batch: true}
	case *handles.ProcessOptions:
		*target = m.process()
	case *fs.FileMode:
		*target = 0o600
	default:
		m.fill(value)
	}
	return value
}

// file returns an open or a closed file, a bare descriptor, a handle, or nil.
func (m *monkey) file() (file syscall.Conn) {
	switch m.IntN(8) {
	case 0:
		m.fill(reflect.ValueOf(&file).Elem())
	case 1:
		file = pick(m, handles.FD(m.event), handles.FD(1<<20))
	default:
		file = pick(m, m.files...)
	}
	return file
}

// fill sets a number, or a handle if there is one of the right type.
func (m *monkey) fill(value reflect.Value) {
	number := pick[int64](m, 0, 0, 1, 2, 3, 4, 32, 64, -1, 1<<40)
	switch {
	case value.CanInt():
		value.SetInt(number)
	case value.CanUint():
		value.SetUint(uint64(number))
	default:
		for range min(len(m.objects), 3) {
			if object := reflect.ValueOf(pick(m, m.objects...)); object.Type().AssignableTo(value.Type()) {
				value.Set(object)
			}
		}
	}
}

func (m *monkey) process() handles.ProcessOptions {
	pipe := m.argument(reflect.TypeFor[*handles.Pipe]()).Interface().(*handles.Pipe)
	stream, _ := m.argument(reflect.TypeFor[handles.Stream]()).Interface().(handles.Stream)
	// Inherited files stay clear of the first three, which a child makes blocking.
	stdio := []handles.Stdio{
		pick(m, handles.Stdio{}, handles.CreatePipe(pipe, handles.ChildReads|handles.ChildWrites)), {}, {},
		pick(m, handles.InheritStream(stream), handles.InheritFile(pick(m, m.files...))),
	}
	return handles.ProcessOptions{File: pick(m, "true", "true", "missing"), Stdio: stdio[:m.IntN(5)]}
}

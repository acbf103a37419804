package parity

import (
	"io/fs"
	"os"
	"testing"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

// logFileStream logs every event of a file's stream but data and drain.
func (s *script) logFileStream(name string, stream uvio.Common) {
	stream.OnError(func(err error) { s.log(name, "error", code(err)) })
	stream.OnClose(func(error) { s.log(name, "close") })
	stream.(uvio.Readable).OnEnd(s.logs(name, "end"))
	stream.(uvio.Writable).OnFinish(s.logs(name, "finish"))
}

func (s *script) writeNow(name, content string) string {
	testkit.Must(0, os.WriteFile(s.dir+"/"+name, []byte(content), 0o600))
	return s.dir + "/" + name
}

func TestFS(t *testing.T) {
	testkit.SkipOnWindows(t, "Node's codes for errors are others, which are not recorded")
	compare(t, "fs", map[string]func(*script){
		"whole-files": func(s *script) {
			testkit.Task(s.Loop, func(t *uv.Task) {
				l, name := s.Loop, s.dir+"/a/b/file"
				s.log(code(testkit.ErrorOf(uvfs.ReadFile(l, name).Await(t))))
				testkit.Must(uvfs.MkdirAll(l, s.dir+"/a/b", 0o700).Await(t))
				testkit.Must(uvfs.WriteFile(l, name, []byte("one"), 0o600).Await(t))
				testkit.Must(uvfs.AppendFile(l, name, []byte(" two"), 0o600).Await(t))
				s.log(string(testkit.Must(uvfs.ReadFile(l, name).Await(t))))
				s.log(code(testkit.ErrorOf(uvfs.ReadFile(l, s.dir).Await(t))))
				s.log(code(testkit.ErrorOf(uvfs.WriteFile(l, "/dev/full", []byte("x"), 0o600).Await(t))))
				s.log(code(testkit.ErrorOf(uvfs.MkdirAll(l, name+"/c", 0o700).Await(t))))
				testkit.Must(uvfs.RemoveAll(l, s.dir+"/a").Await(t))
				s.log(len(testkit.Must(uvfs.ReadDir(l, s.dir).Await(t))))
			})
		},
		"phase-of-a-result": func(s *script) {
			uv.Then(uvfs.Stat(s.Loop, s.dir), func(info fs.FileInfo) (struct{}, error) {
				s.log("stat", info.IsDir())
				s.SetTimeout(0, s.logs("timeout"))
				s.SetImmediate(s.logs("immediate"))
				s.NextTick(s.logs("tick"))
				s.QueueMicrotask(s.logs("microtask"))
				return struct{}{}, nil
			})
			s.log("main")
		},
		"read-stream": func(s *script) {
			r := uvfs.ReadRange(s.Loop, s.writeNow("file", "0123456789"), 2, 4)
			s.logFileStream("range", r)
			r.OnData(func(p []byte) {
				s.log("data", string(p))
				s.NextTick(s.logs("tick"))
			})
			r.OnClose(func(error) { s.logFileStream("missing", uvfs.ReadStream(s.Loop, s.dir+"/missing")) })
		},
		"write-stream": func(s *script) {
			w := uvfs.WriteStream(s.Loop, s.dir+"/file", 0o600)
			s.logFileStream("file", w)
			s.log(testkit.Must(w.Send([]byte("small"))), testkit.Must(w.Send(make([]byte, 100_000))))
			w.OnDrain(func() {
				s.log("drain")
				w.End()
			})
			w.OnClose(func(error) {
				s.log(testkit.Must(os.Stat(s.dir + "/file")).Size())
				full := uvfs.WriteStream(s.Loop, "/dev/full", 0o600)
				s.logFileStream("full", full)
				testkit.Must(full.Send([]byte("x")))
				full.End()
			})
		},
		"pipe": func(s *script) {
			r, w := uvfs.ReadStream(s.Loop, s.writeNow("from", "content")), uvfs.WriteStream(s.Loop, s.dir+"/to", 0o600)
			r.OnEnd(s.logs("end"))
			w.OnFinish(s.logs("finish"))
			w.OnClose(func(error) { s.log("close") })
			uvio.Pipe(w, r).Finally(func() { s.log(string(testkit.Must(os.ReadFile(s.dir + "/to")))) })
		},
		"lines": func(s *script) {
			testkit.Task(s.Loop, func(t *uv.Task) {
				name := s.writeNow("file", "one\r\n\ntwo")
				for line, err := range uvio.Lines(s.Context(), t, uvfs.ReadStream(s.Loop, name)) {
					s.log("[" + testkit.Must(line, err) + "]")
				}
				r := uvfs.ReadStream(s.Loop, name)
				for chunk := range uvio.Chunks(s.Context(), t, r) {
					s.log(len(chunk), r.Closed())
					break
				}
				s.log(r.Closed())
			})
		},
		"locals": func(s *script) {
			var id uv.Local[string]
			show := func(what string) {
				who, _ := id.Get(s.Loop)
				s.log(what, who)
			}
			write := func(error) {
				var w uvio.Writable
				id.Run(s.Loop, "maker", func() { w = uvfs.WriteStream(s.Loop, s.dir+"/file", 0o600) })
				send := func() { testkit.Must(w.Send(make([]byte, 100_000))) }
				w.OnDrain(func() {
					show("drain")
					id.Run(s.Loop, "second", send)
					id.Run(s.Loop, "ender", w.End)
				})
				w.OnFinish(func() { show("finish") })
				w.OnClose(func(error) { show("close") })
				id.Run(s.Loop, "first", send)
			}
			var r uvio.Readable
			id.Run(s.Loop, "maker", func() { r = uvfs.ReadStream(s.Loop, s.writeNow("file", "content")) })
			id.Run(s.Loop, "listener", func() {
				r.OnData(func([]byte) { show("data") })
				r.OnEnd(func() { show("end") })
				r.OnClose(func(error) { show("close") })
				r.OnClose(write)
			})
		},
		"watch-among-callbacks": func(s *script) {
			var w *uvfs.Watcher
			w = testkit.Must(uvfs.Watch(s.Loop, s.dir, func(e uvfs.Event) {
				s.log(e.Op, e.Name)
				s.SetImmediate(s.logs("immediate", e.Name))
				s.NextTick(s.logs("tick", e.Name))
				if e.Name == "b" {
					w.Close()
				}
			}))
			s.SetImmediate(s.logs("immediate"))
			s.writeNow("a", "")
			s.writeNow("b", "")
		},
		"watch": func(s *script) {
			s.log(code(testkit.ErrorOf(uvfs.Watch(s.Loop, s.dir+"/missing", func(uvfs.Event) {}))))
			var w *uvfs.Watcher
			w = testkit.Must(uvfs.Watch(s.Loop, s.dir, func(e uvfs.Event) {
				s.log(e.Op, e.Name)
				if e.Name == "b" {
					w.Close()
					s.NextTick(s.logs("tick"))
				}
			}))
			w.OnClose(s.logs("close"))
			testkit.Must(0, os.Rename(s.writeNow("a", "x"), s.dir+"/b"))
		},
	})
}

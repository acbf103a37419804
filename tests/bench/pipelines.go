package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvfs"
	"github.com/go-libuv/libuv/uv/uvio"
)

var pipelines = topic{workloads: map[string]workload{
	"pipeline-3-stages": throughStages(passOn, passOn, passOn),
	"pipeline-gzip":     throughStages(uvio.WrapWriter(gzip.NewWriter), uvio.WrapReader(gzip.NewReader)),
	"range-chunks":      rangeOver(uvio.Chunks),
	"range-lines":       rangeOver(uvio.Lines),
}, fixtures: map[string]fixture{
	"pipeline-3-stages": putLargeFile,
	"pipeline-gzip":     func(dir string, size, _ int) { putLines(dir, size*mib/lineLength) },
	"range-chunks":      putLargeFile,
	"range-lines":       func(dir string, size, _ int) { putLines(dir, size) },
}, sections: []section{
	table{title: "Pipelines and iterators", ours: ours, rows: []row{
		{"pipeline-3-stages", 100, 2, node, 0},
		{"pipeline-gzip", 100, 1, node, 0},
		{"range-chunks", 100, 4, node, 0},
		{"range-lines", 1e6, 2, node, 0},
	}, note: "An operation is one MiB of a file, or one line of 64 bytes. The three stages pass their data on unchanged. " +
		"The gzip row packs and unpacks, and so mostly compares Go's compress/flate with zlib."},
}}

func passOn(w io.Writer, r io.Reader) error {
	_, err := io.Copy(w, r)
	return err
}

func throughStages(stages ...uvio.Stage) workload {
	return one(func(l *uv.Loop, _ int) *uv.Promise[int64] {
		return uvio.Pipeline(l.Context(), uvfs.WriteStream(l, os.DevNull, 0), uvfs.ReadStream(l, "file"), stages...)
	})
}

func rangeOver[T any](all func(context.Context, *uv.Task, uvio.Readable) iter.Seq2[T, error]) workload {
	return one(func(l *uv.Loop, _ int) *uv.Promise[struct{}] {
		return l.Async(func(t *uv.Task) error {
			for _, err := range all(l.Context(), t, uvfs.ReadStream(l, "file")) {
				check(err)
			}
			return nil
		})
	})
}

const lineLength = 64

func putLines(dir string, lines int) {
	var text bytes.Buffer
	for i := range lines {
		fmt.Fprintf(&text, "%-*s\n", lineLength-1, fmt.Sprintf("GET /items/%d 200 %d", i*7919%100_000, i))
	}
	check(os.WriteFile(filepath.Join(dir, "file"), text.Bytes(), 0o600))
}

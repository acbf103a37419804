package filejob_test

import (
	"fmt"

	"github.com/go-libuv/libuv/internal/filejob"
	"github.com/go-libuv/libuv/uv"
)

func ExampleJob() {
	_ = uv.Run(func(l *uv.Loop) {
		job := filejob.Job{Kind: filejob.Stat, Path: "."}
		_ = job.Start(l.Raw(), func(result filejob.Result) { fmt.Println(result.Info.IsDir()) })
	})
	// Output: true
}

package monitor_test

import (
	"context"
	"expvar"
	"fmt"
	"log"
	"path/filepath"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/monitor"
)

func ExampleActive() {
	err := uv.Run(func(l *uv.Loop) {
		l.SetInterval(time.Minute, func() {})

		resources, err := monitor.Active(context.Background(), l)
		if err != nil {
			log.Fatal(err)
		}
		for _, r := range resources.KeepingAlive() { // or just print resources
			fmt.Println(r.Kind, "from", filepath.Base(r.Origin.File))
		}
		l.Stop()
	}, monitor.TrackOrigins())
	if err != nil {
		log.Fatal(err)
	}
	// Output: interval from example_test.go
}

func ExampleMeasure() {
	l, err := uv.Start()
	if err != nil {
		log.Fatal(err)
	}
	meter, err := monitor.Measure(l, 10*time.Millisecond)
	if err != nil {
		log.Fatal(err)
	}
	expvar.Publish("loop", meter)

	before := meter.Stats()
	time.Sleep(time.Second)
	second := meter.Stats().Since(before)
	fmt.Println(second.Delay.Percentile(99), second.Utilization(), second.Pool.Queued)
	l.Stop()
}

func ExampleWhere() {
	err := uv.Run(func(l *uv.Loop) {
		l.SetImmediate(func() {
			l.NextTick(func() { fmt.Println(monitor.Where(l)) })
		})
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: iteration 1, check phase, tick queue
}

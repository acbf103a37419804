// Bench times go-libuv beside its peers and prints Markdown tables. Run it from
// its own folder, or with "make bench", on a machine that is otherwise idle.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"runtime/pprof"
	"strconv"

	"github.com/go-libuv/libuv"
)

var (
	nodePath = flag.String("node", "node", "the Node `program` to compare with")
	runs     = flag.Int("runs", 5, "interleaved runs of each workload")
	scale    = flag.Float64("scale", 1, "factor on every workload's size")
	large    = flag.Bool("tenfold", true, "also run each workload once at ten times its size")
	only     = flag.String("only", "", "run only the workloads that match this `regexp`")
	manual   = flag.Bool("manual", false, "run only the workloads of docs/performance.md, and draw its chart")
	child    = flag.String("child", "", "measure one `contender` on the arguments WORKLOAD SIZE ROUNDS")
	profile  = flag.String("cpuprofile", "", "with -child, write a CPU profile to this `file`")
)

const inTheManual = `^(service|js-(timers|debounce|intervals|sleeps|sleep-all|lone-sleeper|awaits)|timer-capture|(tick|microtask|then|immediate)-chain|await-(settled|interleaved|call)|immediate-burst|timer-(set-clear|fire)|` +
	`async-call|local-(tick|await|timer)|cancel|with-timeout|queue|events|single-flight|recv|lane|` +
	`tcp-(round-trip|try-write|server)|udp-packet|stat|read-4KiB|append-4KiB|stream-(read|copy)|range-lines|pipeline-gzip|` +
	`http-(hello|browser|pipelined|off-loop|bridge|reply-1MiB)|fetch-(hello|stream-1MiB)|websocket-(echo|burst)|spawn.*)$`

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *child != "" {
		runChild()
		return
	}
	if *manual {
		*only, *large, *chartPath = inTheManual, false, "../../docs/performance.svg"
	}
	nodeVersion := must(exec.CommandContext(context.Background(), *nodePath, "--version").Output())
	fmt.Printf("%s, libuv %v, %s/%s, %d cores; Node %s", runtime.Version(), libuv.Version(),
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), nodeVersion)
	fmt.Printf("CPU time per operation: the median of %d interleaved runs, with the range of their ratios.\n", *runs)
	for _, t := range topics {
		for _, s := range t.sections {
			s.print()
		}
	}
	if *chartPath != "" {
		drawChart()
	}
}

func runChild() {
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}
	size, rounds := must(strconv.Atoi(flag.Arg(1))), must(strconv.Atoi(flag.Arg(2)))
	check(json.NewEncoder(os.Stdout).Encode(measure(contender(*child), flag.Arg(0), size, rounds)))
}

func check(err error) {
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

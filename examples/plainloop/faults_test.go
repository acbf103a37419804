package plainloop_test

import (
	"flag"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/stall"
	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv/looptest"
)

var search = flag.Bool("search", false, "try all cases on each fault, and print the tables of docs/planted-faults.md")

func TestTheCasesCatchTheFaultsThatTheManualSays(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	testkit.SkipIfEmulated(t, "wine", "there is no go command")
	faults, published := readFaults(), map[string]string{} // the case for each fault, or "" for a miss
	row := regexp.MustCompile("(?m)^\\| (.+) \\| (?:`(\\S+)`|Missed) \\|$")
	for _, m := range row.FindAllStringSubmatch(readText("../../docs/planted-faults.md"), -1) {
		published[m[1]] = m[2]
	}
	require.Len(t, published, len(faults))
	program := plant(t, faults)
	require.Empty(t, catch(t, program, "none"), "with no fault switched on")

	// A fault that races may pass by luck, and one of timing on a busy machine.
	escaped := make([]bool, len(faults))
	forEach(faults, func(i int, f fault) {
		name, listed := published[f.name]
		assert.True(t, listed, "the manual lacks %q", f.name)
		escaped[i] = name != ""
		for try := 0; try < 5 && escaped[i]; try++ {
			escaped[i] = catch(t, program, f.name, name) == ""
		}
	})
	// Those get all the cases, one at a time, without this test's own load.
	for i, f := range faults {
		if !escaped[i] {
			continue
		}
		stopWatching := stall.Watch(time.Millisecond)
		caughtBy := catch(t, program, f.name)
		stalls := stopWatching()
		if caughtBy == "" && canHide(stalls, f, published[f.name]) {
			t.Logf("the machine stalled for %v, which can hide %q", stalls, f.name)
			continue
		}
		assert.NotEmpty(t, caughtBy, "no case catches %q", f.name)
	}
}

// canHide reports whether the machine's stalls can hide a fault from its case.
// The faults of time are off by milliseconds, which one stall makes up for. Others
// that need the clock wait for a long timer or a slow job, which the kit may excuse.
func canHide(stalls stall.Record, f fault, caseName string) bool {
	if f.group == "Time" {
		return stalls.Longest() > 3*time.Millisecond
	}
	return stalls.Explains(100*time.Millisecond) && slices.ContainsFunc(looptest.Cases(), func(s *looptest.Scenario) bool {
		return s.Name == caseName && (s.IsCheck() || strings.Contains(s.JSON(), `"ms"`))
	})
}

func TestSearchForTheCaseThatCatchesEachFault(t *testing.T) {
	if !*search {
		t.Skip("takes minutes; pass -search")
	}
	faults := readFaults()
	program, names := plant(t, faults), make([]string, len(faults))
	forEach(faults, func(i int, f fault) { names[i] = catch(t, program, f.name) })

	var tables strings.Builder
	for i, f := range faults {
		if i == 0 || f.group != faults[i-1].group {
			fmt.Fprintf(&tables, "\n### %s\n\n| Fault | First case that fails |\n|---|---|\n", f.group)
		}
		verdict := "Missed"
		if names[i] != "" {
			verdict = "`" + names[i] + "`"
		}
		fmt.Fprintf(&tables, "| %s | %s |\n", f.name, verdict)
	}
	fmt.Print(tables.String())
}

// catch runs the named case, or all, on the loop with a fault. It returns the
// name of the first that fails or crashes, or "".
func catch(t *testing.T, program, fault string, only ...string) string {
	output, err := exec.CommandContext(t.Context(), program, append([]string{fault}, only...)...).Output()
	ran := regexp.MustCompile(`(?m)^case (\S+)$`).FindAllStringSubmatch(string(output), -1)
	if !assert.NotEmpty(t, ran, "no case ran for %q: %v", fault, err) || err == nil {
		return ""
	}
	return ran[len(ran)-1][1]
}

// forEach takes several faults at a time, since the cases mostly wait.
func forEach(faults []fault, fn func(i int, f fault)) {
	var group sync.WaitGroup
	slots := make(chan struct{}, 8)
	for i, f := range faults {
		slots <- struct{}{}
		group.Go(func() {
			fn(i, f)
			<-slots
		})
	}
	group.Wait()
}

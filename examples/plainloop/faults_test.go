package plainloop_test

import (
	"flag"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

var search = flag.Bool("search", false, "try all cases on each fault, and print the table of docs/planted-faults.md")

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

func TestSearchForTheCaseThatCatchesEachFault(t *testing.T) {
	if !*search {
		t.Skip("it takes minutes; pass -search")
	}
	faults := readFaults()
	program, rows := plant(t, faults), make([]string, len(faults))
	forEach(faults, func(i int, f fault) {
		verdict := "Missed"
		if name := catch(t, program, f.name); name != "" {
			verdict = "`" + name + "`"
		}
		rows[i] = fmt.Sprintf("| %s | %s | %s |", f.group, f.name, verdict)
	})
	fmt.Println(strings.Join(rows, "\n"))
}

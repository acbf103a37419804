package looptest

import "slices"

// clockLag is how far, in milliseconds, libuv's clock may be behind.
const clockLag = 1

// races counts the places that may let the order of a program depend on the
// speed of the machine, or on the release of Node. The order is determined if:
//
//   - timers are armed in order of delay, then made due by a busy wait;
//   - an interval, which is armed again as it starts, opens with a busy wait;
//   - a request is alone in the script;
//   - a tick or a beforeExit listener never throws, and an I/O or close callback
//     only if it has queued nothing.
func races(main []*op) (count int) {
	longest := 1.0
	for _, o := range flatten(main) {
		if o.name != "busy" {
			longest = max(longest, o.ms)
		}
	}
	count = unpaced(main, longest)
	walk(main, nil, func(o, parent *op) {
		count += unpaced(o.do, longest) + unpaced(o.catch, longest)
		if o.name == "interval" && !outlasts(o.do, 0, o.ms) ||
			o.name == "io" && (parent != nil || len(main) > 1) ||
			o.sleeps && parent.do[0] != o || o.strandsTicks() {
			count++
		}
	})
	return count
}

// unpaced counts the ops of a list that arm a timer and do not make it due.
func unpaced(list []*op, longest float64) (count int) {
	for i, o := range list {
		paced := true
		switch {
		case o.makes(timerID):
			paced = outlasts(list, i+1, o.ms) || i+1 < len(list) && list[i+1].makes(timerID) && list[i+1].ms >= o.ms
		case o.name == "refresh":
			paced = outlasts(list, i+1, longest)
		case len(o.do) > 0 && o.do[0].sleeps:
			paced = outlasts(list, i+1, o.do[0].ms)
		}
		if !paced {
			count++
		}
	}
	return count
}

func outlasts(list []*op, i int, delay float64) bool {
	return i < len(list) && list[i].name == "busy" && list[i].ms >= max(delay, 1)+clockLag
}

func (o *op) strandsTicks() bool {
	thrown := slices.IndexFunc(o.do, func(o *op) bool { return o.name == "throw" })
	switch o.name {
	case "tick", "beforeExit":
		return thrown >= 0
	case "io", "close":
		return thrown >= 0 && slices.ContainsFunc(o.do[:thrown], func(o *op) bool { return o.name != "log" })
	}
	return false
}

//go:build unix

package uvexec

// Shell returns the [Cmd] that has /bin/sh run script, in which args are "$1", "$2"
// and so on. Pass users' text as one of those, and never as a part of script.
func Shell(script string, args ...string) Cmd {
	return Command("/bin/sh", append([]string{"-c", "--", script, "sh"}, args...)...)
}

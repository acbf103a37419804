package uvexec

import (
	"cmp"
	"os"

	"github.com/go-libuv/libuv/internal/uverr"
)

// Shell returns the [Cmd] that has cmd.exe run script. That has no way to take args as
// plain text, so a command with any fails with [errors.ErrUnsupported].
func Shell(script string, args ...string) Cmd {
	cmd := Command(cmp.Or(os.Getenv("ComSpec"), "cmd.exe"), "/d", "/s", "/c", `"`+script+`"`)
	cmd.verbatim = true
	if len(args) > 0 {
		cmd.refusal = uverr.Unsupported("uvexec.Shell", "arguments for a script")
	}
	return cmd
}

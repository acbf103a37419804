package uvdns

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	utf "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/go-libuv/libuv/reqs"
)

var resolvConf = "/etc/resolv.conf" // tests have their own

const (
	maxConfSize = 1 << 20
	rereadAfter = 5 * time.Second

	// The caps of resolv.conf(5).
	maxConfSeconds  = 30
	maxConfAttempts = 5
)

var errLongConf = errors.New("the file is larger than 1 MiB")

// SystemResolver is dns.getServers: it reads the name servers, the timeout and the
// attempts from /etc/resolv.conf. If that is missing or names no server, the server is
// this machine. On Windows it has the servers of the interfaces that are up. Any goroutine
// may call it.
func SystemResolver() (Resolver, error) { return askSystem() }

func readConf() (Resolver, error) {
	text, err := readText(resolvConf)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Resolver{}, err
	}
	r, err := parseConf(text)
	if err != nil {
		return Resolver{}, fmt.Errorf("%s names no usable server: %w", resolvConf, err)
	}
	return r, nil
}

// systemResolver is [SystemResolver], read again when it is a few seconds old.
func (c *client) systemResolver() (r Resolver, err error) {
	if time.Since(c.systemRead) > rereadAfter {
		c.system, err = SystemResolver()
		if err == nil {
			c.systemRead = time.Now()
		}
	}
	return c.system, err
}

// readText reads a file on the loop's own thread, as the pool may be busy for much longer than
// that takes.
func readText(path string) (string, error) {
	file, err := reqs.Open(path, os.O_RDONLY, 0).Run()
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close().Run() }()
	var content []byte
	for chunk := make([]byte, 4096); len(content) <= maxConfSize; {
		n, err := file.Read(reqs.CurrentOffset, chunk).Run()
		if err != nil {
			return "", err
		}
		if n == 0 {
			content, _, err = transform.Bytes(utf.BOMOverride(transform.Nop), content)
			return string(content), err
		}
		content = append(content, chunk[:n]...)
	}
	return "", fmt.Errorf("%s: %w", path, errLongConf)
}

// parseConf parses a resolv.conf. It skips what it does not understand, as the C library does,
// unless that leaves no server: asking this machine instead would hide the mistake.
func parseConf(text string) (Resolver, error) {
	r := Resolver{Timeout: defaultTimeout, Tries: defaultTries}
	var mistake error
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		if comment := strings.IndexAny(line, "#;"); comment >= 0 {
			line = line[:comment]
		}
		words := strings.FieldsFunc(line, func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
		if len(words) == 0 {
			continue
		}
		if err := r.apply(words[0], words[1:]); err != nil {
			mistake = cmp.Or(mistake, fmt.Errorf("line %d: %w", i+1, err))
		}
	}
	if len(r.Servers) > 0 {
		return r, nil
	}
	r.Servers = []string{"127.0.0.1:53"}
	return r, mistake
}

func (r *Resolver) apply(keyword string, values []string) (mistake error) {
	switch strings.ToLower(keyword) {
	case "nameserver":
		if len(values) == 0 {
			return errors.New("nameserver has no address")
		}
		for _, value := range values {
			if server, err := parseServer(value); err != nil {
				mistake = cmp.Or(mistake, err)
			} else {
				r.Servers = append(r.Servers, server.String())
			}
		}
	case "options":
		r.applyOptions(strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(values, " "), ":", " "))))
	case "domain", "search", "sortlist", "lookup", "family":
	default:
		return fmt.Errorf("unknown keyword %q", keyword)
	}
	return mistake
}

// applyOptions takes names, some of which a number follows.
func (r *Resolver) applyOptions(words []string) {
	for i := 1; i < len(words); i++ {
		switch number, err := strconv.Atoi(words[i]); {
		case err != nil:
		case words[i-1] == "timeout":
			r.Timeout = time.Duration(min(max(number, 1), maxConfSeconds)) * time.Second
		case words[i-1] == "attempts":
			r.Tries = min(max(number, 1), maxConfAttempts)
		}
	}
}

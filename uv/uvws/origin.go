package uvws

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const anyOrigin = "*"

// An origin is a site, in the form that a browser sends.
type origin struct{ scheme, host string }

var defaultPorts = map[string]string{"http": ":80", "https": ":443"}

func newOrigin(scheme, host string) origin {
	host = strings.ToLower(host)
	if ascii, err := httpguts.PunycodeHostPort(host); err == nil {
		host = ascii
	}
	return origin{scheme, strings.TrimSuffix(host, defaultPorts[scheme])}
}

func parseOrigin(text string) (_ origin, ok bool) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme == "" || u.Host == "" || strings.Contains(u.Host, "*") || u.User != nil || u.RequestURI() != "/" {
		return origin{}, false
	}
	return newOrigin(u.Scheme, u.Host), true
}

// allowsOrigin reports whether r comes from a page of its own host or of an allowed site,
// or from no page at all.
func allowsOrigin(r *http.Request, allowed []string) bool {
	values := r.Header.Values("Origin")
	if len(values) == 0 || slices.Contains(allowed, anyOrigin) {
		return true
	}
	from, ok := parseOrigin(values[0])
	if !ok || len(values) > 1 {
		return false
	}
	// A server without TLS may be behind a proxy that has it.
	if from == newOrigin("https", r.Host) || r.TLS == nil && from == newOrigin("http", r.Host) {
		return true
	}
	return slices.ContainsFunc(allowed, func(text string) bool {
		site, _ := parseOrigin(text)
		return site == from
	})
}

package uvvet

import (
	"go/ast"
	"go/constant"
	"net"
	"net/netip"
	"slices"
)

// These conditions tell a call that waits for a peer from one of the same name that does not.

// mayNameHost reports whether the address in a call of net.ResolveTCPAddr may need a lookup.
func (c *checker) mayNameHost(call *ast.CallExpr) bool {
	address, known := c.constantString(call.Args[len(call.Args)-1])
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	_, err := netip.ParseAddr(address)
	return !known || address != "" && err != nil
}

func (c *checker) constantString(e ast.Expr) (text string, known bool) {
	v := c.TypesInfo.Types[e].Value
	if v == nil || v.Kind() != constant.String {
		return "", false
	}
	return constant.StringVal(v), true
}

// isOnStream is false for a datagram socket, whose writes do not wait for the peer.
func (c *checker) isOnStream(call *ast.CallExpr) bool {
	return !isType(c.TypesInfo.TypeOf(c.receiver(call)), "net.UDPConn")
}

var makesGoSocket = oneOf(`(net|crypto/tls)\.((Dialer\.)?Dial\w*|ListenPacket|\w*Listener\.Accept\w*|Pipe)`)

// isOnGoSocket tells package net's connections from the library's, which suspend a task.
func (c *checker) isOnGoSocket(call *ast.CallExpr) bool {
	writes := c.callee(call).Name() == "Write"
	return c.allSources(c.receiver(call), func(source ast.Expr) bool {
		made, ok := source.(*ast.CallExpr)
		if !ok || !makesGoSocket.MatchString(fullName(c.callee(made))) {
			return false
		}
		return !writes || !slices.ContainsFunc(made.Args, func(arg ast.Expr) bool {
			network, _ := c.constantString(arg)
			return network == "udp" || network == "udp4" || network == "udp6"
		})
	})
}

func (c *checker) readsGoSocket(call *ast.CallExpr) bool {
	return c.readsFrom(call, func(source ast.Expr) bool {
		made, ok := source.(*ast.CallExpr)
		return ok && makesGoSocket.MatchString(fullName(c.callee(made)))
	})
}

func (c *checker) readsStdin(call *ast.CallExpr) bool {
	return c.readsFrom(call, func(source ast.Expr) bool { return fullName(c.object(source)) == "os.Stdin" })
}

var wrapsReader = oneOf(`bufio\.New(Scanner|Reader|ReaderSize)|encoding/json\.NewDecoder`)

// readsFrom reports whether a call reads from a matching source, perhaps through a buffer.
func (c *checker) readsFrom(call *ast.CallExpr, matches func(source ast.Expr) bool) bool {
	reader := c.receiver(call)
	if reader == nil {
		reader = call.Args[0]
	}
	return c.allSources(reader, func(source ast.Expr) bool {
		if made, ok := source.(*ast.CallExpr); ok && wrapsReader.MatchString(fullName(c.callee(made))) {
			return c.allSources(made.Args[0], matches)
		}
		return matches(source)
	})
}

// usesStandardClient is false in a package that puts something else behind http.Get.
func (c *checker) usesStandardClient(*ast.CallExpr) bool {
	return !slices.ContainsFunc(c.customized, c.isDefault)
}

// isDefault reports whether e is net/http's default client or transport.
func (c *checker) isDefault(e ast.Expr) bool {
	name := fullName(c.object(e))
	return name == "net/http.DefaultClient" || name == "net/http.DefaultTransport"
}

// isOnGoClient reports whether a call is on an http.Client with net/http's own transport.
func (c *checker) isOnGoClient(call *ast.CallExpr) bool {
	return c.allSources(c.receiver(call), func(source ast.Expr) bool {
		if c.isDefault(source) {
			return c.usesStandardClient(call)
		}
		replaced := slices.ContainsFunc(c.customized, func(client ast.Expr) bool {
			return c.isDefault(client) || slices.Contains(c.sources(client), value{expr: source})
		})
		switch source := source.(type) {
		case *ast.CallExpr:
			return c.calledBuiltin(source) == "new" && !replaced
		case *ast.CompositeLit:
			for field, transport := range c.fields(source) {
				if field.Name() == "Transport" && !c.isGoTransport(transport) {
					return false
				}
			}
			return isType(c.TypesInfo.TypeOf(source), "net/http.Client") && !replaced
		}
		return false
	})
}

func (c *checker) isOnGoTransport(call *ast.CallExpr) bool { return c.isGoTransport(c.receiver(call)) }

// isGoTransport reports whether e is an http.Transport.
func (c *checker) isGoTransport(e ast.Expr) bool {
	return c.allSources(e, func(source ast.Expr) bool {
		if c.isDefault(source) {
			return c.usesStandardClient(nil)
		}
		return isType(c.TypesInfo.TypeOf(source), "net/http.Transport")
	})
}

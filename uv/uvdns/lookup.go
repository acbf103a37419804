package uvdns

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"

	"github.com/go-libuv/libuv"
	"github.com/go-libuv/libuv/internal/module"
	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/reqs"
	"github.com/go-libuv/libuv/uv"
)

var families = map[string]libuv.Family{"ip": libuv.AnyFamily, "ip4": libuv.IPv4, "ip6": libuv.IPv6}

// Lookup is dns.lookup with the option all: it asks getaddrinfo, on the pool, for the
// addresses of host. They come in the system's order, and there is at least one. An IP
// address stands for itself, and needs no pool thread.
func Lookup(l *uv.Loop, host string) *uv.Promise[[]netip.Addr] {
	return LookupContext(context.Background(), l, "ip", host)
}

// LookupContext is [Lookup] for the network "ip", "ip4" or "ip6". If ctx ends, the
// promise is rejected at once. getaddrinfo cannot be interrupted, so one that has begun
// keeps its thread, and the loop alive, until it returns.
func LookupContext(ctx context.Context, l *uv.Loop, network, host string) *uv.Promise[[]netip.Addr] {
	return promiseOf(ctx, l, "uvdns.Lookup", func(done func([]netip.Addr, error)) (cancel func()) {
		family, known := families[network]
		ip, err := netip.ParseAddr(host)
		switch {
		case !known:
			done(nil, dnsError(host, "", net.UnknownNetworkError(network)))
		case host == "":
			done(nil, dnsError(host, "", ErrBadName))
		case err != nil:
			return onPool(host, done, func(done func([]netip.Addr, error)) (*reqs.AddrLookup, error) {
				return module.LookUp(l, host, family, done)
			})
		case family == libuv.AnyFamily || ip.Is4() == (family == libuv.IPv4):
			done([]netip.Addr{ip}, nil)
		default:
			done(nil, dnsError(host, "", ErrNoData))
		}
		return nil
	})
}

// ReverseLookup is dns.lookupService for a host: it asks getnameinfo, on the pool, for
// the name of ip. To ask name servers for all of its names, use [ResolvePTR].
func ReverseLookup(l *uv.Loop, ip netip.Addr) *uv.Promise[string] {
	return ReverseLookupContext(context.Background(), l, ip)
}

// ReverseLookupContext is [ReverseLookup] with a context, as in [LookupContext].
func ReverseLookupContext(ctx context.Context, l *uv.Loop, ip netip.Addr) *uv.Promise[string] {
	return promiseOf(ctx, l, "uvdns.ReverseLookup", func(done func(string, error)) (cancel func()) {
		return onPool(ip.String(), done, func(done func(string, error)) (*reqs.NameLookup, error) {
			return reqs.GetNameInfo(l.Raw(), netip.AddrPortFrom(ip.Unmap(), 0), reqs.NameRequired|reqs.NameNumericService,
				func(host, _ string, err error) { done(host, err) })
		})
	})
}

// promiseOf is the body of every exported call: it returns a promise for the query that start
// begins. start may call done at once, and then need not return a way to cancel.
func promiseOf[T any](ctx context.Context, l *uv.Loop, op string, start func(done func(T, error)) (cancel func())) *uv.Promise[T] {
	module.Own(l, op)
	if ctx == nil {
		panic(uverr.Refuse(op, uverr.ErrNilContext))
	}
	if ctx.Err() != nil {
		return uv.Rejected[T](l, context.Cause(ctx))
	}
	promise, resolver := uv.WithResolvers[T](l)
	var cancel func()
	unwatch := l.OnDone(ctx, func(cause error) {
		resolver.Reject(cause)
		cancel()
	})

	cancel = start(func(result T, err error) {
		unwatch()
		if ctx.Err() != nil { // the loop may not have heard yet
			err = context.Cause(ctx)
		}
		if !l.Stopped() {
			resolver.Settle(result, err)
		}
	})
	return promise
}

// onPool submits a request about name, and puts its errors in this package's terms.
func onPool[T any, R interface{ Cancel() error }](
	name string, done func(T, error), submit func(done func(T, error)) (R, error),
) (cancel func()) {
	finish := func(result T, err error) {
		if err != nil {
			err = dnsError(name, "", explain(err))
		}
		done(result, err)
	}
	request, err := submit(finish)
	if err != nil {
		var none T
		finish(none, err)
	}
	return func() { _ = request.Cancel() } // it fails unless the request is still queued
}

// explain adds this package's cause to an error of getaddrinfo or getnameinfo.
func explain(err error) error {
	var cause error
	switch code, _ := errors.AsType[libuv.Errno](err); code {
	case libuv.EAI_NONAME:
		cause = ErrNotFound
	case libuv.EAI_NODATA, libuv.EAI_ADDRFAMILY:
		cause = ErrNoData
	case libuv.EAI_AGAIN, libuv.EAI_FAIL:
		cause = ErrServerFailure
	case libuv.EINVAL:
		cause = ErrBadName
	default:
		return err
	}
	return fmt.Errorf("%w: %w", cause, err)
}

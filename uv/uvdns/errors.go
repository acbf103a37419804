package uvdns

import (
	"errors"
	"net"
	"os"

	"github.com/go-libuv/libuv"
)

// The causes of a [*net.DNSError], with Node's codes.
var (
	// ErrNotFound says that the name does not exist: ENOTFOUND.
	ErrNotFound = errors.New("no such name")
	// ErrNoData says that the name has no record of that type: ENODATA.
	ErrNoData = errors.New("no record of that type")
	// ErrTimeout says that no reply came: ETIMEOUT. It is [os.ErrDeadlineExceeded].
	ErrTimeout = os.ErrDeadlineExceeded
	// ErrRefused says that the server would not answer: EREFUSED. Where no server
	// listens, the cause is [libuv.ECONNREFUSED] instead.
	ErrRefused = errors.New("the server refused the query")
	// ErrServerFailure says that the server could not answer: ESERVFAIL.
	ErrServerFailure = errors.New("the server failed")
	// ErrMalformed says that the reply made no sense: EBADRESP.
	ErrMalformed = errors.New("malformed reply")
	// ErrBadName says that nothing was asked, as no name is written so: EBADNAME.
	ErrBadName = errors.New("not a domain name")
)

// meansAbsent reports whether cause is an answer, which no other server would change.
func meansAbsent(cause error) bool {
	return errors.Is(cause, ErrNotFound) || errors.Is(cause, ErrNoData)
}

func dnsError(name, server string, cause error) error {
	_, fromSystem := errors.AsType[libuv.Errno](cause)
	return &net.DNSError{
		UnwrapErr: cause, Err: cause.Error(), Name: name, Server: server,
		IsTimeout:   errors.Is(cause, ErrTimeout),
		IsNotFound:  meansAbsent(cause),
		IsTemporary: errors.Is(cause, ErrServerFailure) || fromSystem && server != "",
	}
}

package uvws

import (
	"bytes"
	"errors"
	"maps"
	"net/http"

	"github.com/gobwas/ws"

	"github.com/go-libuv/libuv/internal/uverr"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

const acceptOp = "uvws.Accept"

var (
	errNoRequest = errors.New("a nil writer or request")
	errNoLoop    = errors.New("the request has no loop for the connection; serve it with uvhttp.Listen, or through uvhttp.Bridge")
	errOffLoop   = errors.New("a connection belongs to the loop, and the handler is not on it; under uvhttp.OffLoop, make this one a uvhttp.Handler")
)

// Accept answers a request for a WebSocket, and returns the connection. That outlives the
// handler, and is closed with 1001 when the server shuts down. Call Accept in the handler's
// task, before anything is written to w. Headers that were set on w are sent with the answer.
//
// After an error the request has been answered, so the handler can just return. A
// [*HandshakeError] is the client's fault, such as a page from another origin. For any
// other, the client gets 500, if it is still there.
func Accept(w http.ResponseWriter, r *http.Request, config Config) (*Conn, error) {
	if w == nil || r == nil {
		return nil, uverr.Refuse(acceptOp, errNoRequest)
	}
	if err := config.check(); err != nil {
		return nil, fail(w, err)
	}
	if refusal := checkRequest(r, config.Origins); refusal != nil {
		refuse(w, refusal)
		return nil, refusal
	}
	c, err := upgrade(w, r, &config)
	if err != nil {
		return nil, fail(w, err)
	}
	return c, nil
}

func fail(w http.ResponseWriter, err error) error {
	http.Error(w, http.StatusText(http.StatusInternalServerError), http.StatusInternalServerError)
	return uverr.Refuse(acceptOp, err)
}

func refuse(w http.ResponseWriter, refusal *HandshakeError) {
	switch refusal.StatusCode {
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodGet)
	case http.StatusUpgradeRequired:
		setUpgrade(w.Header())
		w.Header().Set(versionHeader, version)
	}
	http.Error(w, refusal.Reason, refusal.StatusCode)
}

func upgrade(w http.ResponseWriter, r *http.Request, config *Config) (*Conn, error) {
	switch l := uvhttp.LoopOf(r); {
	case l == nil:
		return nil, errNoLoop
	case !l.IsCurrent():
		return nil, errOffLoop
	}
	subprotocol := chooseSubprotocol(r, config.Subprotocols)
	response := switchingResponse(r, subprotocol, w.Header(), config.Header)
	socket, early, err := uvhttp.Upgrade(w, r)
	if err != nil {
		return nil, err
	}
	c := newConn(socket, early, ws.StateServerSide, subprotocol, config.limits())
	c.write(response)
	uvhttp.OnShutdown(r, c.goAway)
	return c, nil
}

// switchingResponse is the 101 for r. It has the extra headers that do not contradict it.
func switchingResponse(r *http.Request, subprotocol string, extra ...http.Header) []byte {
	header := http.Header{}
	for _, fields := range extra {
		for name, values := range fields {
			header[name] = append(header[name], values...)
		}
	}
	maps.DeleteFunc(header, func(name string, _ []string) bool { return belongsToHandshake(name) })
	setUpgrade(header)
	header[acceptHeader] = []string{acceptValue(r.Header.Get(keyHeader))}
	if subprotocol != "" {
		header[subprotocolHeader] = []string{subprotocol}
	}
	response := bytes.NewBufferString("HTTP/1.1 101 Switching Protocols\r\n")
	_ = header.Write(response) // which drops invalid names, and turns line breaks into spaces
	response.WriteString("\r\n")
	return response.Bytes()
}

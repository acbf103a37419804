package uvhttp_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

func TestOtherClients(t *testing.T) {
	id, h := testkit.NewIdentity(t), uvhttp.OnLoop(http.HandlerFunc(echo))
	plain, secure := serve(t, h), serve(t, h, uvhttp.WithTLS(id.Server))
	for scheme, s := range map[string]site{"http": plain, "https": secure} {
		url := scheme + "://" + s.Addr().String()
		t.Run(scheme+"/curl", func(t *testing.T) {
			body := text(2 << 20) // enough for it to expect 100-continue
			curl := testkit.Curl(t, "--cacert", id.CertFile, "--data-binary", "@-", url)
			curl.Stdin = strings.NewReader(body)
			assert.True(t, body == string(testkit.Must(curl.Output())))
		})
		t.Run(scheme+"/go", func(t *testing.T) {
			client := goClient(t)
			client.Transport.(*http.Transport).TLSClientConfig = id.Client
			assert.Equal(t, "hello", bodyOf(testkit.Must(client.Post(url, "", strings.NewReader("hello")))))
		})
		t.Run(scheme+"/node", func(t *testing.T) {
			node := exec.CommandContext(t.Context(), testkit.Node(t), "testdata/peer.js", url)
			node.Env = append(os.Environ(), "NODE_EXTRA_CA_CERTS="+id.CertFile)
			output, _ := node.CombinedOutput()
			assert.Equal(t, "200 true\n200 true\n", string(output))
		})
	}
}

func TestNodesServers(t *testing.T) {
	id := testkit.NewIdentity(t)
	node := exec.CommandContext(t.Context(), testkit.Node(t), "testdata/peer.js", id.CertFile, id.KeyFile)
	ports := testkit.Must(node.StdoutPipe())
	require.NoError(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() }) // the context has killed it
	for _, scheme := range []string{"http", "https"} {
		var port int
		testkit.Must(fmt.Fscanln(ports, &port))
		testkit.RunTask(t, func(l *uv.Loop, _ *uv.Task) {
			client, from := uvhttp.Client(l), map[string]bool{}
			transportOf(client).Dialer.TLS = id.Client
			for _, size := range []int{0, 5, 4 << 20} {
				response := testkit.Must(client.Post(fmt.Sprint(scheme, "://localhost:", port), "", strings.NewReader(text(size))))
				assert.True(t, text(size) == bodyOf(response))
				from[response.Header.Get("Port")] = true
			}
			assert.Len(t, from, 1, "connections")
		})
	}
}

package websocket

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/go-libuv/libuv/internal/testkit"
)

func needWS(t *testing.T) {
	if _, err := os.Stat("node_modules/ws"); err != nil {
		require.False(t, os.Getenv("CI") != "" && os.Getenv("ORACLE_NODE") != "", "CI must install npm's ws")
		t.Skip("needs npm's ws: run make npm")
	}
}

func nodePeer(t *testing.T, s scheme, args ...string) *exec.Cmd {
	peer := exec.CommandContext(t.Context(), testkit.Node(t), append([]string{"peer.js"}, args...)...)
	peer.Env, peer.Stderr = append(os.Environ(), "NODE_EXTRA_CA_CERTS="+s.CertFile), os.Stderr
	return peer
}

func testNodeClient(t *testing.T, kind string) {
	overBothSchemes(t, func(t *testing.T, s scheme) {
		url, check := ourServer(t, s)
		require.NoError(t, nodePeer(t, s, kind, url).Run())
		check()
	})
}

// Node has a WebSocket client of its own, and no server.
func TestNodesOwnClientTalksToOurServer(t *testing.T) { testNodeClient(t, "own-client") }

func TestTheClientOfWSTalksToOurServer(t *testing.T) {
	needWS(t)
	testNodeClient(t, "ws-client")
}

func TestOurClientTalksToTheServerOfWS(t *testing.T) {
	needWS(t)
	overBothSchemes(t, func(t *testing.T, s scheme) {
		testkit.NoLeaks(t)
		peer := nodePeer(t, s, "ws-server", s.name, s.CertFile, s.KeyFile)
		output := bufio.NewReader(testkit.Must(peer.StdoutPipe()))
		require.NoError(t, peer.Start())
		ourClient(t, s, strings.TrimSpace(testkit.Must(output.ReadString('\n'))))
		require.NoError(t, peer.Wait())
	})
}

package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/go-libuv/libuv/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m, main) }

func TestFetch(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"path": %q, "ok": true}`, r.URL.Path)
	}))
	defer server.Close()
	output := testkit.Must(testkit.Program(t, server.URL+"/a", server.URL+"/b").Output())
	assert.Equal(t, "ok = true\npath = \"/a\"\nok = true\npath = \"/b\"\n", string(output))
}

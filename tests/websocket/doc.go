// Package websocket tests uvws against other implementations: coder/websocket, npm's ws and
// Node's own WebSocket. It is a module of its own, to keep them out of users' go.sum.
package websocket

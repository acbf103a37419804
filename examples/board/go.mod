module github.com/go-libuv/libuv/examples/board

go 1.26.0

require (
	github.com/go-libuv/libuv v0.0.0
	github.com/lib/pq v1.12.3
	github.com/redis/go-redis/v9 v9.24.0
	github.com/stretchr/testify v1.12.1
)

require (
	github.com/cespare/xxhash/v2 v2.3.0 // indirect
	github.com/petermattis/goid v0.0.0-20261109124353-7cfa343ad0ab // indirect
	go.uber.org/atomic v1.12.0 // indirect
	go.uber.org/goleak v1.3.0 // indirect
	go.yaml.in/yaml/v3 v3.0.5 // indirect
	golang.org/x/net v0.65.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/go-libuv/libuv => ../..

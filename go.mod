module github.com/go-libuv/libuv

go 1.26.0

require (
	github.com/goccy/go-json v0.12.0
	github.com/petermattis/goid v0.0.0-20261109124353-7cfa343ad0ab
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
	golang.org/x/net v0.64.0
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.45.0
)

require go.yaml.in/yaml/v3 v3.0.5 // indirect

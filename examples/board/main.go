// Board is a notice board that any number of processes can serve together. Members are in
// PostgreSQL, notices travel through Redis, and each process keeps both in plain maps.
//
//	psql -c "CREATE TABLE members (token text PRIMARY KEY, name text); INSERT INTO members VALUES ('secret', 'ada')"
//	curl -H 'Authorization: Bearer secret' --data-binary $'one\ntwo' localhost:8080/notices
//	curl localhost:8080/notices/ada
package main

import (
	"context"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"syscall"
	"time"

	_ "github.com/lib/pq"
	"github.com/redis/go-redis/v9"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
	"github.com/go-libuv/libuv/uv/uvproc"
)

var (
	addr        = flag.String("addr", "localhost:8080", "the `address` to listen on")
	redisURL    = flag.String("redis", "redis://localhost:6379", "the `URL` of Redis")
	postgresDSN = flag.String("postgres", "sslmode=disable", "the connection `string` of PostgreSQL")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// run makes the clients before the loop starts, where blocking does no harm.
func run() error {
	db, err := sql.Open("postgres", *postgresDSN)
	if err != nil {
		return err
	}
	defer db.Close()
	db.SetMaxOpenConns(10)
	options, err := redis.ParseURL(*redisURL)
	if err != nil {
		return err
	}
	client := redis.NewClient(options)
	defer client.Close()
	subscription := client.Subscribe(context.Background(), noticeChannel)
	defer subscription.Close()
	if _, err := subscription.Receive(context.Background()); err != nil {
		return err
	}
	messages := subscription.Channel()
	return uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error { return serve(t, newBoard(l, db, client), messages) })
	})
}

// serve follows the notices until SIGTERM or Ctrl-C, and then lets the requests finish.
func serve(t *uv.Task, b *board, messages <-chan *redis.Message) error {
	l := t.Loop()
	running, stop := l.WithCancel(l.Context())
	_, termErr := uvproc.OnceSignal(l, syscall.SIGTERM, stop)
	_, interruptErr := uvproc.OnceSignal(l, os.Interrupt, stop)
	server, err := uvhttp.Listen(l, *addr, uvhttp.OnLoop(b.routes()))
	if err := errors.Join(termErr, interruptErr, err); err != nil {
		return err
	}
	fmt.Printf("listening on http://%s\n", server.Addr())

	b.follow(running, t, messages)

	ctx, cancel := l.WithTimeout(l.Context(), 30*time.Second)
	defer cancel()
	_, err = server.Shutdown(ctx).Await(t)
	return err
}

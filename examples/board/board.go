package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

const (
	noticeChannel = "notices"
	noticesKept   = 100 // for each member
	largestPost   = 64 << 10
	patience      = 5 * time.Second
)

type notice struct{ Author, Text string }

// A board belongs to its loop, so its maps need no lock.
type board struct {
	db    *sql.DB
	redis *redis.Client

	commands *uv.Lane                         // keeps Redis commands in order
	lookups  *uv.SingleFlight[string, string] // one query for a token, however many ask

	names   map[string]string   // by token
	notices map[string][]string // by name
}

func newBoard(l *uv.Loop, db *sql.DB, client *redis.Client) *board {
	return &board{
		db: db, redis: client, commands: uv.NewLane(l), lookups: uv.NewSingleFlight[string, string](l),
		names: map[string]string{}, notices: map[string][]string{},
	}
}

func (b *board) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /notices", uvhttp.Handler(b.post))
	mux.HandleFunc("GET /notices/{name}", b.list)
	return mux
}

func (b *board) list(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintln(w, strings.Join(b.notices[r.PathValue("name")], "\n"))
}

// post publishes each line of the body as a notice.
func (b *board) post(t *uv.Task, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, largestPost))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := t.Loop().WithTimeout(r.Context(), patience)
	defer cancel()
	name, err := b.nameOf(ctx, t, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	if err == nil {
		err = b.publish(ctx, t, name, string(body))
	}
	switch {
	case err == nil:
		w.WriteHeader(http.StatusAccepted)
	case errors.Is(err, sql.ErrNoRows):
		http.Error(w, "no member has that token", http.StatusUnauthorized)
	default:
		slog.Error("a post failed", "error", err)
		http.Error(w, "try again later", http.StatusServiceUnavailable)
	}
}

// nameOf asks the database once for each member. The query does not take ctx, as other
// requests may be waiting for it too.
func (b *board) nameOf(ctx context.Context, t *uv.Task, token string) (string, error) {
	if name, known := b.names[token]; known {
		return name, nil
	}
	return b.lookups.Do(token, func(t *uv.Task) (string, error) {
		name, err := uv.Go(t.Loop(), func(ctx context.Context) (name string, err error) {
			err = b.db.QueryRowContext(ctx, "SELECT name FROM members WHERE token = $1", token).Scan(&name)
			return name, err
		}).Await(t)
		if err == nil {
			b.names[token] = name
		}
		return name, err
	}).AwaitContext(ctx, t)
}

// publish starts all its commands at once. The lane sends them in order.
func (b *board) publish(ctx context.Context, t *uv.Task, author, lines string) error {
	var sent []*uv.Promise[int64]
	for line := range strings.Lines(lines) {
		payload, _ := json.Marshal(notice{author, strings.TrimSpace(line)})
		sent = append(sent, uv.GoOn(ctx, b.commands, func(ctx context.Context) (int64, error) {
			return b.redis.Publish(ctx, noticeChannel, payload).Result()
		}))
	}
	_, err := uv.All(t.Loop(), sent...).AwaitContext(ctx, t)
	return err
}

// follow keeps what any process publishes, until ctx ends.
func (b *board) follow(ctx context.Context, t *uv.Task, messages <-chan *redis.Message) {
	for {
		message, ok, _ := uv.Recv(ctx, t, messages)
		if !ok {
			return
		}
		var n notice
		if err := json.Unmarshal([]byte(message.Payload), &n); err != nil {
			slog.Warn("a message is no notice", "error", err)
			continue
		}
		earlier := b.notices[n.Author]
		b.notices[n.Author] = append(earlier[max(len(earlier)+1-noticesKept, 0):], n.Text)
	}
}

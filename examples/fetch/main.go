// Fetch gets a JSON object from each URL, all at once, and prints its fields. It gives up
// after ten seconds, and honours HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

type object = map[string]json.RawMessage

func fetchObject(ctx context.Context, l *uv.Loop, url string) *uv.Promise[object] {
	return uv.Async(l, func(t *uv.Task) (fields object, err error) {
		response, err := uvhttp.FetchContext(ctx, l, url).Await(t)
		if err != nil {
			return nil, err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return nil, fmt.Errorf("%s: %s", url, response.Status)
		}
		err = json.NewDecoder(response.Body).Decode(&fields)
		return fields, err
	})
}

func printAll(t *uv.Task, urls []string) error {
	l := t.Loop()
	ctx, cancel := l.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	var fetches []*uv.Promise[object]
	for _, url := range urls {
		fetches = append(fetches, fetchObject(ctx, l, url))
	}
	objects, err := uv.All(l, fetches...).Await(t)
	for _, fields := range objects {
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			fmt.Printf("%s = %s\n", name, fields[name])
		}
	}
	return err
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: fetch URL...")
	}
	err := uv.Run(func(l *uv.Loop) {
		l.Async(func(t *uv.Task) error { return printAll(t, os.Args[1:]) }).OnSettled(func(_ struct{}, err error) {
			if err != nil {
				l.Fail(err)
			}
		})
	})
	if err != nil {
		log.Fatal(err)
	}
}

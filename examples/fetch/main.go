// Fetch gets a JSON object from each URL, all at once, and prints its fields.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"net/http"
	"os"
	"slices"

	"github.com/go-libuv/libuv/uv"
	"github.com/go-libuv/libuv/uv/uvhttp"
)

type object = map[string]json.RawMessage

func fetchObject(l *uv.Loop, url string) *uv.Promise[object] {
	return uv.Async(l, func(t *uv.Task) (fields object, err error) {
		response, err := uvhttp.Fetch(l, url).Await(t)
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

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: fetch URL...")
	}
	err := uv.Run(func(l *uv.Loop) {
		var fetches []*uv.Promise[object]
		for _, url := range os.Args[1:] {
			fetches = append(fetches, fetchObject(l, url))
		}
		uv.Then(uv.All(l, fetches...), func(objects []object) (struct{}, error) {
			for _, fields := range objects {
				for _, name := range slices.Sorted(maps.Keys(fields)) {
					fmt.Printf("%s = %s\n", name, fields[name])
				}
			}
			return struct{}{}, nil
		})
	})
	if err != nil {
		log.Fatal(err)
	}
}

package jsfetch_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/go-libuv/libuv/uv/uvjs"
	"github.com/go-libuv/libuv/uv/uvjs/jsfetch"
)

func Example() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"stock": 3}`) }))
	defer api.Close()

	onlyRead := func(r *http.Request) error {
		if r.Method != http.MethodGet || r.URL.Host != api.Listener.Addr().String() {
			return errors.New("scripts may only read the API")
		}
		return nil
	}
	err := uvjs.Run(func(r *uvjs.Runtime) error {
		_, err := r.RunString(`(async () => {
			const response = await fetch(process.env.API);
			console.log(await response.json());
			await fetch(process.env.API, { method: 'DELETE' }).catch((error) => console.log(error.cause.message));
		})()`)
		return err
	}, jsfetch.Grant(jsfetch.Config{Allow: onlyRead}), uvjs.WithEnv([]string{"API=" + api.URL}))
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// { stock: 3 }
	// scripts may only read the API
}

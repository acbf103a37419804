// Package testkit holds what the tests of several packages share.
package testkit

import "math/rand/v2"

// Must returns value, and panics if there is an error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Elsewhere runs fn on a goroutine of its own, and waits for that to end.
func Elsewhere(fn func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		fn()
	}()
	<-done
}

// PanicOf returns the error that fn panics with, or nil.
func PanicOf(fn func()) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = value.(error)
		}
	}()
	fn()
	return nil
}

// ErrorOf returns the error of a call that also has a result.
func ErrorOf[T any](_ T, err error) error { return err }

// Noise returns random bytes, which are the same for the same size.
func Noise(size int) []byte {
	data := make([]byte, size)
	Must(rand.NewChaCha8([32]byte{byte(size)}).Read(data))
	return data
}

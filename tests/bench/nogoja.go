//go:build nogoja

package main

import "log"

func gojaRound(who contender, _ string) func(size int) {
	log.Fatalf("bench: %s needs a build without the tag nogoja", who)
	return nil
}

// Package descriptor moves descriptors between Go's files and connections and libuv: it
// lends, duplicates and adopts them, and makes pipes.
package descriptor

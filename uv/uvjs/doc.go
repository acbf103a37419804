// Package uvjs runs JavaScript on a [uv.Loop], with the goja engine.
package uvjs

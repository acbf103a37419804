// Package packages tests that libraries from npm print on uvjs what they print on Node. It is a
// module of its own, to keep esbuild out of users' go.sum.
package packages

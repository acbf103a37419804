// Package tests holds the tests that span packages: the recorded orderings,
// random scenarios against Node, and the project as an outside user meets it.
package tests

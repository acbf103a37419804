// Package cluster is Node's cluster: one process for each core, behind one port.
//
// The same program runs in each process, and asks [IsPrimary] which part to play. The
// primary makes a [Primary] and forks a [Worker] for each core. Each of those calls
// [Join], and listens through the [Member] that it gets. The primary owns the port,
// and passes each connection to the next worker that is free.
//
// The two sides exchange typed messages on a [Topic].
package cluster

// Package uvdns is Node's dns. It has two ways to find a name:
//
//   - [Lookup] and [ReverseLookup] ask the system, as other programs do, and so know
//     the hosts file and the search domains. Each call occupies a pool thread.
//   - [ResolveA], [ResolveMX] and the rest ask name servers over the loop's own
//     sockets, and never use the pool. A [Resolver] chooses the servers.
//
// A promise is rejected with a [*net.DNSError], which [errors.Is] matches with one of
// this package's errors or with the system's, or else with the cause of its context.
// Every function but [SystemResolver] belongs to the loop.
package uvdns

package main

// topics are the report, in its order.
var topics = []topic{
	scheduling,
	thinLayer,
	files,
	sockets,
	web,
	resolving,
	workers,
	processes,
	others,
}

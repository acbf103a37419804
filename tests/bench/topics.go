package main

// topics are the report, in its order.
var topics = []topic{
	wholeService,
	scheduling,
	handOffs,
	thinLayer,
	files,
	pipelines,
	sockets,
	web,
	webSockets,
	resolving,
	workers,
	processes,
	scripts,
	others,
}

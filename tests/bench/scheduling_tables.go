package main

var scheduling = topic{workloads: schedulingWorkloads, sections: []section{
	table{title: "Scheduling", ours: ours, meanTarget: 3, rows: []row{
		{"tick-chain", 1e6, 20, node, 4},
		{"microtask-chain", 1e6, 20, node, 4},
		{"then-chain", 1e6, 1, node, 2.5},
		{"await-settled", 1e6, 20, node, 5},
		{"await-interleaved", 1e6, 10, node, 0.3},
		{"immediate-burst", 1e6, 5, node, 2},
		{"immediate-chain", 1e5, 5, node, 2},
		{"timer-set-clear", 1e6, 3, node, 2.5},
		{"timer-fire", 1e6, 2, node, 2.5},
	}, note: "An await that really suspends switches coroutines, hence its target below 1. " +
		"A table below has the same hand-off with a goroutine and channels."},
	table{title: "Beside other Go designs", ours: ours, rows: []row{
		{"await-interleaved", 1e5, 5, channels, 0},
		{"await-interleaved", 1e4, 5, lockedChannels, 0},
		{"async-call", 1e6, 3, bareCoroutine, 0},
		{"timer-set-clear", 1e5, 5, gojaLoop, 5},
		{"timer-fire", 1e5, 5, gojaLoop, 5},
		{"post", 1e6, 3, gojaLoop, 1},
	}},
	table{title: "Other mixes", ours: ours, rows: []row{
		{"then-chain", 1e6, 5, node, 0},
		{"then-chain", 1e4, 300, node, 1},
		{"tick-burst", 1e6, 5, node, 0},
		{"timer-capture", 4e5, 3, node, 2.5},
		{"timer-many-delays", 1e5, 5, node, 0},
		{"timer-refresh", 1e6, 5, node, 0},
		{"async-call", 1e6, 3, node, 0.22},
		{"await-call", 1e6, 10, node, 0},
		{"sleep-many", 1e4, 20, node, 0},
		{"promise-all", 1e5, 20, node, 0},
	}},
	growth{
		{workload: "timer-fire", size: 1e5, rounds: 20},
		{workload: "then-chain", size: 1e5, rounds: 30},
		{workload: "immediate-burst", size: 1e5, rounds: 50},
		{workload: "thin-handles", size: 1e4, rounds: 100},
		{workload: "pool-job", size: 1e4, rounds: 10},
	},
}}

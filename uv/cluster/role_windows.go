package cluster

// No process is a worker, as [NewPrimary] refuses.
var inherited workerEnv

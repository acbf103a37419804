package pool

/*
#cgo nocallback gouv_mark_pool_thread
#cgo nocallback gouv_is_pool_thread

static _Thread_local int is_pool_thread;

static void gouv_mark_pool_thread(void) { is_pool_thread = 1; }
static int gouv_is_pool_thread(void) { return is_pool_thread; }
*/
import "C"

// MarkThread precedes a job of users', on the thread that runs it.
func MarkThread() { C.gouv_mark_pool_thread() }

// InJob reports whether the caller is such a job.
func InJob() bool { return C.gouv_is_pool_thread() != 0 }

// Batches: short transfers that one pool thread runs in a row, so that they share the cost
// of waking it and then the loop. internal/native/batch.go decides what joins one.
//
// libuv never sees a member start. It finds the member among the loop's finished work,
// where a pool thread would have put it, and so calls back in its usual place and order.

#include <stddef.h>

#include <uv.h>

// A batch's state is one word, so that it takes no lock.
enum { ONE_ADDED = 1, ONE_TAKEN = 1 << 8, CLOSED = 1 << 16 };
#define ADDED(state) ((state) & 0xff)
#define TAKEN(state) ((state) >> 8 & 0xff)

// Members that take longer gain more from other threads than it costs to wake those.
enum { SLOW_NANOSECONDS = 20000 };

static gouv_batch_t* batch_of(uv_work_t* req) { return (gouv_batch_t*)(req + 1); }

static unsigned state_of(gouv_batch_t* batch) { return __atomic_load_n(&batch->state, __ATOMIC_ACQUIRE); }

static int change(gouv_batch_t* batch, unsigned from, unsigned to) {
  return __atomic_compare_exchange_n(&batch->state, &from, to, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

// take returns the next member, or else closes the batch.
static uv_work_t* take(gouv_batch_t* batch) {
  for (unsigned state; !((state = state_of(batch)) & CLOSED);) {
    if (TAKEN(state) == ADDED(state)) change(batch, state, state | CLOSED);
    else if (change(batch, state, state + ONE_TAKEN)) return batch->members[TAKEN(state)];
  }
  return NULL;
}

// finish is what libuv does after a job, except that it does not wake the loop.
static void finish(struct uv__work* work) {
  uv_loop_t* loop = work->loop;
  gouv_links *all = (gouv_links*)&loop->wq, *last = (gouv_links*)&work->wq;
  uv_mutex_lock(&loop->wq_mutex);
  work->work = NULL;
  *last = (gouv_links){all, all->prev};
  last->prev->next = all->prev = last;
  uv_mutex_unlock(&loop->wq_mutex);
}

static void run_members(uv_work_t* req) {
  gouv_batch_t* batch = batch_of(req);
  uint64_t start = uv_hrtime(), end;
  unsigned all = 0, slow = 0;
  for (uv_work_t* member; (member = take(batch)); start = end) {
    gouv_run_transfer(member);
    finish(&member->work_req);
    end = uv_hrtime();
    all++, slow += end - start > SLOW_NANOSECONDS;
  }
  batch->slow = slow > 1 + all / 8;  // now and then, the thread is only preempted
}

static void unfinished(__attribute__((unused)) struct uv__work* work) {}

static void after_member(struct uv__work* work, int status) {
  gouv_after_work((uv_work_t*)((char*)work - offsetof(uv_work_t, work_req)), status);
}

// Reports whether the batch was still open, and had room. To uv_cancel, a member looks
// like a job that is running.
int gouv_batch_add(uv_loop_t* loop, uv_work_t* req, uv_work_t* member) {
  gouv_batch_t* batch = batch_of(req);
  gouv_links* place = (gouv_links*)&member->work_req.wq;
  member->type = UV_WORK;
  member->loop = member->work_req.loop = loop;
  member->work_req.work = unfinished;
  member->work_req.done = after_member;
  *place = (gouv_links){place, place};
  for (unsigned state; !((state = state_of(batch)) & CLOSED) && ADDED(state) < GOUV_BATCH_SIZE;) {
    batch->members[ADDED(state)] = member;
    if (change(batch, state, state + ONE_ADDED)) return 1;
  }
  return 0;
}

int gouv_queue_batch(uv_loop_t* loop, uv_work_t* req, uv_work_t* first) {
  gouv_batch_add(loop, req, first);
  return uv_queue_work(loop, req, run_members, gouv_after_work);
}

// Keeps the batch's thread from taking more members, and has the loop collect those
// that it has finished.
void gouv_batch_close(uv_work_t* req) {
  unsigned state = __atomic_fetch_or(&batch_of(req)->state, CLOSED, __ATOMIC_ACQ_REL);
  if (!(state & CLOSED) && TAKEN(state) > 1) uv_async_send(&req->loop->wq_async);
}

// Queues what is left in a closed batch as jobs of their own, and reports whether there was any.
int gouv_batch_scatter(uv_work_t* req) {
  gouv_batch_t* batch = batch_of(req);
  unsigned state = state_of(batch);
  for (unsigned i = TAKEN(state); i < ADDED(state); i++) gouv_queue_transfer(req->loop, batch->members[i]);
  return TAKEN(state) < ADDED(state);
}

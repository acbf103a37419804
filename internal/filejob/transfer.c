// Transfers: the file calls that go together, as one job on the pool.
//
// A transfer never waits for another process, as that would take a thread from
// every loop and keep its own from ending. It opens files without blocking, and
// stops with UV_EAGAIN where the loop should do the waiting.

#include <stdlib.h>
#include <sys/stat.h>
#ifdef _WIN32
#undef fstat
#define fstat _fstati64  // the plain one has sizes of 32 bits
typedef struct _stati64 file_info;
#else
typedef struct stat file_info;
#endif

#include "transfer.h"

enum {
  SMALL_FILE = 32 << 10,    // above it, a copy into Go's memory costs more than a second job
  UNSIZED_FILE = 16 << 10,  // holds most files of /proc
  MAX_CALL = 1 << 30,
};

// uv_fs_fstat would ask for far more than fstat, through statx.
static int open_and_measure(gouv_transfer_t* t) {
  uv_fs_t req;
  file_info info;
  t->step = GOUV_OPENING;
  int file = uv_fs_open(NULL, &req, t->path, UV_FS_O_RDONLY | UV_FS_O_NONBLOCK | UV_FS_O_NOCTTY, 0, NULL);
  uv_fs_req_cleanup(&req);  // on Windows, it has a copy of the path
  if (file < 0) return file;
  t->file = file;
  if (fstat(file, &info) == 0 && S_ISREG(info.st_mode)) t->file_size = info.st_size;
  return 0;
}

static int close_file(gouv_transfer_t* t, int status) {
  uv_fs_t req;
  int closed = uv_fs_close(NULL, &req, t->file, NULL);
  t->file = -1;
  if (status < 0) return status;
  t->step = GOUV_CLOSING;
  return closed;
}

// read_once makes one call of uv_fs_read, and returns its count.
static int read_once(gouv_transfer_t* t) {
  uv_fs_t req;
  size_t left = t->size - t->count;
  uv_buf_t buffer = uv_buf_init(t->data + t->count, left < MAX_CALL ? left : MAX_CALL);
  int count;
  t->step = GOUV_READING;
  do count = uv_fs_read(NULL, &req, t->file, &buffer, 1, -1, NULL);
  while (count == UV_EINTR);
  if (count > 0) t->count += count;
  return count;
}

// read_rest leaves the file open if there may be more to read. Given a byte to
// spare, a read that stops at the stated size has found the end.
static int read_rest(gouv_transfer_t* t) {
  while (t->count < t->size) {
    int count = read_once(t);
    if (count == UV_EAGAIN) break;
    if (count <= 0 || (int64_t)t->count == t->file_size) return close_file(t, count < 0 ? count : 0);
  }
  return 0;
}

static int read_file(gouv_transfer_t* t) {
  int status = open_and_measure(t);
  if (status < 0 || t->file_size < 0 || t->file_size > SMALL_FILE) return status;
  t->size = t->file_size > 0 ? t->file_size + 1 : UNSIZED_FILE;
  t->data = malloc(t->size);
  return t->data ? read_rest(t) : close_file(t, UV_ENOMEM);
}

static int describe(gouv_transfer_t* t) {
  uv_fs_t req;
  int status = (t->kind == GOUV_STAT ? uv_fs_stat : uv_fs_lstat)(NULL, &req, t->path, NULL);
  if (status == 0) t->stat = req.statbuf;
  uv_fs_req_cleanup(&req);
  return status;
}

static void run_transfer(uv_work_t* req) {
  static int (*const jobs[])(gouv_transfer_t*) = {
      [GOUV_STAT] = describe, [GOUV_LSTAT] = describe, [GOUV_READ_FILE] = read_file, [GOUV_READ_REST] = read_rest,
  };
  gouv_transfer_t* t = (gouv_transfer_t*)((gouv_job_t*)req + 1);
  t->status = jobs[t->kind](t);
  gouv_job_has_run(req);
}

int gouv_queue_transfer(uv_loop_t* loop, uv_work_t* req) {
  return uv_queue_work(loop, req, run_transfer, gouv_after_work);
}

#include <uv.h>

// A transfer is the uv_fs calls that go together, as one job on the pool.
typedef enum {
  GOUV_STAT,        // describes path
  GOUV_LSTAT,       // or the link at path
  GOUV_READ_FILE,   // opens path and, if it is small, reads and closes it
  GOUV_READ_REST,   // reads file into data and, if that reaches the end, closes it
} gouv_transfer_kind;

typedef enum { GOUV_OPENING, GOUV_READING, GOUV_CLOSING } gouv_transfer_step;

typedef struct {
  gouv_transfer_kind kind;
  const char* path;
  uv_file file;  // afterwards, -1 unless it is still open
  char* data;    // GOUV_READ_FILE allocates it, and the caller frees it
  size_t size;

  gouv_transfer_step step;  // that status belongs to
  int status;
  size_t count;
  int64_t file_size;  // -1 unless the job found a regular file
  uv_stat_t stat;     // of GOUV_STAT and GOUV_LSTAT
} gouv_transfer_t;

// The transfer follows the request in memory.
int gouv_queue_transfer(uv_loop_t* loop, uv_work_t* req);

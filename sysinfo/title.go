package sysinfo

/*
#include <string.h>
#include "uv.h"

// The size of the memory that holds the command line, or zero if it is unknown.
static size_t title_size;
static size_t get_title_size(void) { return title_size; }

#if defined(__linux__) || defined(__APPLE__)

// A title overwrites the command line, which the strings of os.Args, and all that were
// cut from them, would point into. So before Go's runtime starts, argv is pointed at
// libuv's copy. A library leaves its host's alone.
static void move_arguments(int argc, char** argv) {
  char** copy = gouv_is_program() ? uv_setup_args(argc, argv) : argv;
  for (int i = 0; i < argc && copy != argv; i++) {
    title_size += strlen(argv[i]) + 1;
    argv[i] = copy[i];
  }
}

#if defined(__GLIBC__) || defined(__APPLE__)
__attribute__((constructor)) static void allow_title(int argc, char** argv) { move_arguments(argc, argv); }
#else
// Other C libraries pass a constructor nothing. But a process begins with argc, argv and
// the environment in a row on its stack, and the environment is there unless it has changed.
extern char** environ;
__attribute__((constructor)) static void allow_title(void) {
  if (!gouv_is_program() || (void*)environ < __builtin_frame_address(0)) return;
  char** argv = environ - 1;
  uintptr_t argc = 0;
  while ((uintptr_t)argv[-1] != argc) argv--, argc++;
  move_arguments(argc, argv);
}
#endif

#elif defined(_WIN32)
// There the title is the console's, and libuv takes up to 8192 UTF-16 units.
__attribute__((constructor)) static void allow_title(void) { title_size = 3 * 8192 + 1; }
#endif
*/
import "C"

import (
	"errors"
	"fmt"

	"github.com/go-libuv/libuv/internal/uverr"
)

var errNoTitle = fmt.Errorf("%w: the command line is out of reach, as in a library", errors.ErrUnsupported)

// Title wraps uv_get_process_title. At first it is the program's name.
func Title() (string, error) {
	const op = "uv_get_process_title"
	title := make([]C.char, C.get_title_size())
	if len(title) == 0 {
		return "", uverr.Refuse(op, errNoTitle)
	}
	err := check(op, C.uv_get_process_title(&title[0], C.size_t(len(title))))
	return C.GoString(&title[0]), err
}

// SetTitle wraps uv_set_process_title: it changes the command line that ps shows,
// and leaves [os.Args] alone. A title longer than the original line is cut short.
// On Windows it is the title of the console.
func SetTitle(title string) error {
	const op = "uv_set_process_title"
	if C.get_title_size() == 0 {
		return uverr.Refuse(op, errNoTitle)
	}
	return withText(op, title, func(title *C.char) error { return check(op, C.uv_set_process_title(title)) })
}

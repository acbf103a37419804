// Package uvfs is Node's fs/promises with the names, results and errors of packages
// os and io/fs. The work is done on libuv's pool.
//
//   - Whole files: [ReadFile], [WriteFile], [AppendFile] and [CopyFile].
//   - Open files: [Open], [Create] and [OpenFile]. [File.Blocking] makes one an
//     [io.Reader], an [io.Writer] and more.
//   - Streams: [ReadStream] and [WriteStream], for events and [uvio.Pipe].
//   - Names and folders: [Stat], [ReadDir], [MkdirAll], [Rename], [RemoveAll] and others.
//   - Changes: [Watch] and [WatchTree].
//
// A call that writes copies its data, unless its name says Borrowed. One that can wait
// long has a form whose name says Context. However a loop ends, it finishes the writes that
// regular files have accepted.
//
// An error is an [*io/fs.PathError] or an [*os.LinkError]. [errors.Is] matches it with
// [io/fs.ErrNotExist], [syscall.ENOENT] and [libuv.ENOENT] alike. Use that, as
// [os.IsNotExist], [os.IsExist] and [os.IsPermission] are false for all of them.
//
// Calls belong to the loop, and panic elsewhere. Those on different files run in
// parallel, so await one before starting another that depends on it.
package uvfs

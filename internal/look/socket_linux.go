package look

import "golang.org/x/sys/unix"

const pollHangUp = unix.POLLRDHUP

func unsent(fd int) (int, error) {
	n, err := unix.IoctlGetUint32(fd, unix.SIOCOUTQ)
	return int(n), err
}

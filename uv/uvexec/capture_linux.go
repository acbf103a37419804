package uvexec

import "golang.org/x/sys/unix"

func mapBlock() ([]byte, error) {
	block, err := unix.Mmap(-1, 0, mappedSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err == nil {
		_ = unix.Madvise(block, unix.MADV_HUGEPAGE) // a fault for each small page costs more than the reading
	}
	return block, err
}

func unmapBlock(block []byte) { _ = unix.Munmap(block) }

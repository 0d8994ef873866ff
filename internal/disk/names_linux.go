package disk

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"strings"

	"golang.org/x/sys/unix"
)

// The offsets of the fields in one of getdents64's records.
const (
	direntLength = 16
	direntType   = 18
	direntName   = 19
)

// eachName allocates once for some hundred names. os.ReadDir allocates twice for
// each, which in a large directory takes as long as the kernel's own work.
func (d *Dir) eachName(visit func(name string, isRegular bool)) error {
	buf := make([]byte, 16<<10)
	for {
		n, err := unix.Getdents(d.fd, buf)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return &fs.PathError{Op: "readdirent", Path: d.file.Name(), Err: err}
		case n == 0:
			return nil
		}
		records := string(buf[:n])
		for at := 0; at < n; at += int(binary.NativeEndian.Uint16(buf[at+direntLength:])) {
			name, _, _ := strings.Cut(records[at+direntName:], "\x00")
			if kind := buf[at+direntType]; name != "." && name != ".." {
				visit(name, kind == unix.DT_REG || kind == unix.DT_UNKNOWN && d.StatusOf(name).IsRegular)
			}
		}
	}
}

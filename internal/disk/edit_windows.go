package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// takeLease opens the file again, shared with readers only, and returns the file
// to go on with, also when it fails. Windows refuses other writers; they do not
// wait. A file that is only read gets no lease, since it could then not be renamed.
func takeLease(file *os.File, flag int) (*os.File, error) {
	name, err := windows.UTF16PtrFromString(file.Name())
	if err != nil || flag != os.O_RDWR {
		return file, errors.ErrUnsupported
	}
	_ = file.Close()
	handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.FILE_SHARE_READ,
		nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
	switch {
	case errors.Is(err, windows.ERROR_SHARING_VIOLATION):
		return file, errLeaseRefused
	case err != nil:
		return file, errors.ErrUnsupported
	}
	return os.NewFile(uintptr(handle), file.Name()), nil
}

func leaseBrokenByWriter(*os.File) bool { return false }

func releaseLease(*os.File) {}

//go:build !linux && !windows

package disk

import (
	"errors"
	"os"
)

func takeLease(file *os.File, _ int) (*os.File, error) { return file, errors.ErrUnsupported }

func leaseBrokenByWriter(*os.File) bool { return false }

func releaseLease(*os.File) {}

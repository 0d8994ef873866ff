//go:build !linux

package testkit

import (
	"errors"
	"os/exec"
)

func canIsolate() bool { return false }

func isolate(*exec.Cmd) {}

func raiseLoopback() error { return errors.ErrUnsupported }

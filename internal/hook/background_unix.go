//go:build !windows

package hook

import "syscall"

// detached lets a process outlive the caller's process group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

//go:build unix

package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// resizes reports changes of the terminal's size.
func resizes(ctx context.Context) <-chan os.Signal {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	context.AfterFunc(ctx, func() { signal.Stop(resized) })
	return resized
}

func understandsEscapes(*os.File) bool { return true }

// refuseToSuspend keeps Ctrl-Z from leaving the shell on the panel's screen.
func refuseToSuspend() { signal.Ignore(syscall.SIGTSTP) }

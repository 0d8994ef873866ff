package main

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// resizes ticks, since Windows has no signal for a change of size.
func resizes(context.Context) <-chan time.Time { return time.Tick(500 * time.Millisecond) }

// understandsEscapes turns escape sequences on, which older consoles refuse.
func understandsEscapes(console *os.File) bool {
	var mode uint32
	handle := windows.Handle(console.Fd())
	return windows.GetConsoleMode(handle, &mode) == nil &&
		windows.SetConsoleMode(handle, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}

func refuseToSuspend() {}

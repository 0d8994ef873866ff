package main

import (
	"bufio"
	"context"
	"io"
	"os"

	"golang.org/x/term"
)

// A key is a command that the live panel takes from the keyboard.
type key int

const (
	keyNone key = iota
	keyQuit
	keyUp
	keyDown
	keyPageUp
	keyPageDown
	keyTop
	keyBottom
	keyFollow
)

// keyOf takes one character, or an escape sequence without its ESC. "ESC O" is given as "[" too.
func keyOf(typed string) key {
	switch typed {
	case "q", "Q", "\x03", "\x04", "\x1c":
		return keyQuit
	case "k", "[A":
		return keyUp
	case "j", "\r", "[B":
		return keyDown
	case "b", "[5~":
		return keyPageUp
	case " ", "[6~":
		return keyPageDown
	case "g", "[H", "[1~", "[7~":
		return keyTop
	case "G", "[F", "[4~", "[8~":
		return keyBottom
	case "f":
		return keyFollow
	}
	return keyNone
}

// readKey reads an escape sequence whole, so that none of its letters passes for a key.
func readKey(keyboard *bufio.Reader) key {
	typed, afterEscape := "", false
	for {
		c, err := keyboard.ReadByte()
		switch {
		case err != nil:
			return keyQuit
		case c == '\x1b':
			typed, afterEscape = "", true
		case afterEscape && typed == "" && (c == '[' || c == 'O'):
			typed = "["
		case typed == "" || c < ' ':
			return keyOf(string(c))
		case c < '@':
			typed += string(c)
		default:
			return keyOf(typed + string(c))
		}
	}
}

// readKeys sends the keys that are typed on a terminal, and keeps them off the screen.
// For any other input, keys is nil.
func readKeys(ctx context.Context, stdin io.Reader) (keys <-chan key, restore func()) {
	file, ok := stdin.(*os.File)
	if !ok {
		return nil, func() {}
	}
	saved, err := term.MakeRaw(int(file.Fd()))
	if err != nil {
		return nil, func() {}
	}
	typed := make(chan key, 64)
	go func() {
		keyboard := bufio.NewReader(file)
		for k := keyNone; k != keyQuit && ctx.Err() == nil; {
			k = readKey(keyboard)
			typed <- k
		}
	}()
	return typed, func() { _ = term.Restore(int(file.Fd()), saved) }
}

// Package problem gives errors the shape that users see: one lower-case line,
// and a hint that names the remedy.
package problem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
)

// An Error is a failure with a remedy.
type Error struct {
	err  error
	hint string
	// choices are shown one a line, between the error and its hint.
	choices []string
}

// New formats an error as fmt.Errorf does.
func New(format string, args ...any) *Error {
	return &Error{err: fmt.Errorf(format, args...)}
}

// Among lists what the user can choose from.
func (e *Error) Among(choices []string) *Error {
	e.choices = choices
	return e
}

// ChoicesOf returns the outermost choices in err's chain.
func ChoicesOf(err error) []string {
	for ; err != nil; err = errors.Unwrap(err) {
		if e, ok := err.(*Error); ok && e.choices != nil { //nolint:errorlint // the loop unwraps
			return e.choices
		}
	}
	return nil
}

// Hint sets the remedy.
func (e *Error) Hint(format string, args ...any) error {
	e.hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return e.err.Error() }
func (e *Error) Unwrap() error { return e.err }

// HintOf returns the outermost remedy in err's chain, or "".
func HintOf(err error) string {
	for ; err != nil; err = errors.Unwrap(err) {
		if e, ok := err.(*Error); ok && e.hint != "" { //nolint:errorlint // the loop unwraps
			return e.hint
		}
	}
	return ""
}

// File words a failed file operation as "cannot <verb> <path>: <cause>".
func File(verb, path string, err error) error {
	hint := HintOf(err)
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case hint != "":
	case errors.As(err, &pathErr):
		err = pathErr.Err
	case errors.As(err, &linkErr):
		err = linkErr.Err
	}
	if hint == "" {
		hint = remedy(err)
	}
	return New("cannot %s %s: %w", verb, path, err).Hint("%s", hint)
}

func remedy(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "check the path"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return "check the owner and permissions of the file and its directory"
	case errors.Is(err, syscall.ENOSPC):
		return "free some disk space, then run the command again"
	default:
		return "fix the cause, then run the command again"
	}
}

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks err as a wrong command or flag, rather than a failure.
func Usage(err error) error { return usageError{err} }

// IsUsage reports whether err was marked by Usage.
func IsUsage(err error) bool { return errors.As(err, &usageError{}) }

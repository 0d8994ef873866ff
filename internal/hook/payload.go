package hook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

const (
	payloadWait = 2 * time.Second
	maxPayload  = 64 << 20
)

// Payload reads one JSON object from standard input. It does not wait for the
// end of the input, which some callers never close.
func (c *Call) Payload(ctx context.Context, into any) error {
	in := &io.LimitedReader{R: c.Stdin, N: maxPayload + 1}
	var raw json.RawMessage
	finished := make(chan error, 1)
	go func() { finished <- json.NewDecoder(text.NewReader(in)).Decode(&raw) }()
	select {
	case err := <-finished:
		if err != nil && in.N == 0 {
			return problem.New("the hook's payload is too large: %w of %d MiB", disk.ErrTooLarge, maxPayload>>20).Hint("the next call carries on")
		}
		if err = decode(raw, into, err); err != nil {
			return UnknownShape(fmt.Errorf("cannot read the hook's payload: %w", err))
		}
		return nil
	case <-time.After(payloadWait):
		return problem.New("no payload came on standard input").Hint(`this command is for %s to call; see "todosync hook install --help"`, c.Kind)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func decode(raw []byte, into any, readErr error) error {
	if readErr != nil && !errors.Is(readErr, io.EOF) {
		return readErr
	}
	if !bytes.HasPrefix(raw, []byte("{")) {
		return errors.New("it is not a JSON object")
	}
	err := json.Unmarshal(raw, into)
	if mistyped := new(json.UnmarshalTypeError); errors.As(err, &mistyped) {
		return errors.New("its " + mistyped.Field + " is of an unknown shape")
	}
	return err
}

type shapeError struct{ error }

func (e shapeError) Unwrap() error { return e.error }

// UnknownShape wraps the error for a payload that this version cannot read. It is reported
// once, and again only after a call for the same event has succeeded.
func UnknownShape(err error) error {
	return shapeError{problem.New("%w", err).Hint("nothing was changed; check for a newer todosync")}
}

package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/tasklist"
)

// A wire stands between the streams and the SDK, which by itself runs requests
// in any order, drops the replies that are due when the input ends, and stops
// at the first line that it cannot parse.
type wire struct {
	in     *bufio.Scanner
	unread []byte
	// turn is full from when a request is handed over until it is answered.
	turn   chan struct{}
	closed chan struct{}
	close  func()

	writing sync.Mutex
	out     io.Writer
}

func newWire(in io.Reader, out io.Writer) *wire {
	w := &wire{in: bufio.NewScanner(in), out: out, turn: make(chan struct{}, 1), closed: make(chan struct{})}
	w.in.Buffer(nil, tasklist.MaxSize)
	w.close = sync.OnceFunc(func() { close(w.closed) })
	return w
}

func (w *wire) Read(p []byte) (int, error) {
	for len(w.unread) == 0 {
		if err := w.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, w.unread)
	w.unread = w.unread[n:]
	return n, nil
}

// next holds back a request, or the end of the input, until the last request is
// answered. A notification, such as a cancellation, passes at once.
func (w *wire) next() error {
	if !w.in.Scan() {
		w.awaitTurn()
		switch err := w.in.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return problem.New("a message is over the limit of %d MiB", tasklist.MaxSize>>20).Hint("send less text in one call")
		case err != nil:
			return err
		}
		return io.EOF
	}
	line := bytes.TrimSpace(bytes.TrimPrefix(w.in.Bytes(), []byte("\uFEFF")))
	if len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		return w.refuse(jsonrpc.CodeParseError, "the line is not JSON")
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		return w.refuse(jsonrpc.CodeInvalidRequest, "the line is not one JSON-RPC 2.0 message")
	}
	// A subscription is a request that stays unanswered for as long as it lasts.
	if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		w.awaitTurn()
	}
	w.unread = append(bytes.Clone(line), '\n')
	return nil
}

func (w *wire) awaitTurn() {
	select {
	case w.turn <- struct{}{}:
	case <-w.closed:
	}
}

func (w *wire) refuse(code int, message string) error {
	w.writing.Lock()
	defer w.writing.Unlock()
	_, err := fmt.Fprintf(w.out, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":%q}}`+"\n", code, message)
	return err
}

// Write takes one whole message, as the SDK gives it.
func (w *wire) Write(message []byte) (int, error) {
	w.writing.Lock()
	defer w.writing.Unlock()
	n, err := w.out.Write(message)
	if !gjson.GetBytes(message, "method").Exists() {
		select {
		case <-w.turn:
		default:
		}
	}
	return n, err
}

func (w *wire) Close() error {
	w.close()
	return nil
}

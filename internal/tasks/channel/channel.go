// Package channel carries a child agent's calls to its parent's task list, as
// files in the user's temp directory. Either half works with the other half of
// the pi-todo-parent extension.
//
// A request always names its session, and only that session takes it. Whoever
// unlinks a request owns it: the parent, before it applies it, or the child, to
// withdraw it. Only one unlink succeeds, so a request is applied at most once,
// and never after it was withdrawn. A directory that another user owns or can
// write to is not used.
package channel

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
)

const (
	requestType = "todo.parent.request"
	namePrefix  = "todo-parent-"
	// maxMessage leaves room for a reply that holds a full list, and one task again.
	maxMessage = 2*tasklist.MaxSize + 1<<20
)

type request struct {
	Type       string          `json:"type"`
	ID         string          `json:"id"`
	RunID      string          `json:"runId"`
	Agent      string          `json:"agent"`
	ChildIndex int             `json:"childIndex"`
	Session    string          `json:"orchestratorSessionId"`
	Params     json.RawMessage `json:"params"`
	CreatedAt  string          `json:"createdAt"`
}

type reply struct {
	OK      bool            `json:"ok"`
	Error   string          `json:"error,omitempty"`
	Op      tasklist.Op     `json:"op,omitzero"`
	Tasks   []tasklist.Task `json:"tasks,omitzero"`
	Session string          `json:"sid,omitempty"`

	// Only todosync gives these.
	Hint     string `json:"hint,omitempty"`
	Project  string `json:"project,omitempty"`
	NextID   int    `json:"nextId,omitempty"`
	Revision int    `json:"revision,omitempty"`
}

// An exchange is the two files of one call.
type exchange struct{ channel, id string }

func (x exchange) requestPath() string { return filepath.Join(x.channel, "requests", x.id+".json") }
func (x exchange) replyPath() string   { return filepath.Join(x.channel, "replies", x.id+".reply.json") }

// take unlinks the request, and reports whether it was this call that did.
func (x exchange) take() bool { return os.Remove(x.requestPath()) == nil }

// publish writes by rename: pi-todo-parent never looks again at a file that it
// once found incomplete.
func publish(ctx context.Context, path string, message any) error {
	data, err := json.MarshalIndent(message, "", "\t")
	if err != nil {
		return err
	}
	temp := fmt.Sprintf("%s.%d.%s.tmp", path, os.Getpid(), newUUID())
	return disk.From(ctx).Replace(disk.Replacement{Path: path, Data: data, Temp: temp})
}

func readMessage(ctx context.Context, path string, into any) error {
	data, _, err := disk.From(ctx).ReadNoFollow(path, maxMessage)
	if err != nil {
		return err
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return err
	}
	return json.NewDecoder(strings.NewReader(decoded.Text)).Decode(into)
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

package testkit

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// A PiRPC is a running pi, driven as an editor would.
type PiRPC struct {
	t  *testing.T
	in io.Writer

	mu     sync.Mutex
	events []gjson.Result
	sent   int
}

// StartPiRPC starts a pi that has --mode rpc. The process ends with the test,
// and the test fails if an extension has reported an error.
func StartPiRPC(t *testing.T, cmd *exec.Cmd) *PiRPC {
	t.Helper()
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	cmd.Stderr = t.Output()
	if err := cmp.Or(errIn, errOut, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	r, finished := &PiRPC{t: t, in: in}, make(chan struct{})
	go func() {
		defer close(finished)
		for lines := bufio.NewReader(out); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			r.mu.Lock()
			r.events = append(r.events, gjson.Parse(line))
			r.mu.Unlock()
		}
	}()
	t.Cleanup(func() {
		_ = in.Close()
		_ = cmd.Wait()
		<-finished
		for _, failure := range r.Find("type", "extension_error") {
			t.Errorf("an extension failed: %s", failure.Raw)
		}
	})
	r.Ask("get_state")
	return r
}

// Find returns the events so far that have the value at the key.
func (r *PiRPC) Find(key, value string) []gjson.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.events), func(e gjson.Result) bool { return e.Get(key).Str != value })
}

// Await waits for an event that has the value at the key, passing over the first skip of them.
func (r *PiRPC) Await(key, value string, skip int) gjson.Result {
	r.t.Helper()
	for end := time.Now().Add(time.Minute); len(r.Find(key, value)) <= skip; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			r.t.Fatalf("pi sent no %s %s", key, value)
		}
	}
	return r.Find(key, value)[skip]
}

// Send sends a message, given its type and pairs of a field and a value.
func (r *PiRPC) Send(kind string, pairs ...string) {
	message := map[string]string{"type": kind}
	for pair := range slices.Chunk(pairs, 2) {
		message[pair[0]] = pair[1]
	}
	if err := json.NewEncoder(r.in).Encode(message); err != nil {
		r.t.Fatal(err)
	}
}

// Ask sends a command that must succeed, and returns its data.
func (r *PiRPC) Ask(kind string, pairs ...string) gjson.Result {
	r.t.Helper()
	r.sent++
	id := fmt.Sprint("request-", r.sent)
	r.Send(kind, append(pairs, "id", id)...)
	response := r.Await("id", id, 0)
	if !response.Get("success").Bool() {
		r.t.Fatalf("%s: %s", kind, response.Raw)
	}
	return response.Get("data")
}

// Prompt sends a message. It waits until a slash command has run, or else until the agent has finished.
func (r *PiRPC) Prompt(message string) {
	r.t.Helper()
	settled := len(r.Find("type", "agent_settled"))
	r.Ask("prompt", "message", message)
	if !strings.HasPrefix(message, "/") {
		r.Await("type", "agent_settled", settled)
	}
}

// SessionID returns the current session's id.
func (r *PiRPC) SessionID() string { return r.Ask("get_state").Get("sessionId").Str }

// Widget returns the lines of todosync's widget as it was last drawn.
func (r *PiRPC) Widget() (lines []string) {
	if all := r.Find("widgetKey", "todosync"); len(all) > 0 {
		for _, line := range all[len(all)-1].Get("widgetLines").Array() {
			lines = append(lines, line.Str)
		}
	}
	return lines
}

// Notices returns the notifications that begin with the prefix.
func (r *PiRPC) Notices(prefix string) (messages []string) {
	for _, e := range r.Find("method", "notify") {
		if message := e.Get("message").Str; strings.HasPrefix(message, prefix) {
			messages = append(messages, message)
		}
	}
	return messages
}

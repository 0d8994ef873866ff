package channel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
)

// Timeout bounds a child's call.
const Timeout = 15 * time.Second

const (
	// settleTime is the end of the timeout, in which a parent that took the
	// request at the last moment can still answer.
	settleTime = 500 * time.Millisecond
	replyPoll  = 32 * time.Millisecond // at most
)

// errNoParent is returned when nobody took a request, which is then withdrawn.
var errNoParent = errors.New("no parent is listening")

const listFirst = "list the tasks before you repeat the call: the change may have been made"

// ParentSession returns the parent of the session whose shell runs this process, or "".
func ParentSession(getenv func(string) string) string {
	return ParentOf(text.Trim(getenv("PI_SESSION_ID")), getenv)
}

// ParentOf returns the session that started the given one, or "". pi-subagents names it
// only to a background child. A foreground child runs in its parent's process, where
// todosync's extension has put the parent's id in TODOSYNC_PI_SESSION.
func ParentOf(session string, getenv func(string) string) string {
	host := text.Trim(getenv("TODOSYNC_PI_SESSION"))
	if host == session || session == "" {
		host = ""
	}
	return cmp.Or(text.Trim(getenv("PI_SUBAGENT_ORCHESTRATOR_SESSION_ID")), text.Trim(getenv("PI_SUBAGENT_PARENT_SESSION")), host)
}

// A Child sends calls to one session.
type Child struct {
	Session string
	Getenv  func(string) string
	// Timeout is [Timeout] unless it is set.
	Timeout time.Duration
}

// Call has the parent carry out a call, and waits for the result. If the time
// runs out or ctx ends first, the request is withdrawn.
func (c Child) Call(ctx context.Context, call tasklist.Call) (tasklist.Result, error) {
	if c.Session == "" {
		// Any pi of this user, in any project, would take a request that names none.
		return tasklist.Result{}, problem.New("the parent session is unknown: PI_SUBAGENT_PARENT_SESSION is not set").
			Hint("start the child with that variable set to the parent's session id, or name the parent's list with --list")
	}
	if err := context.Cause(ctx); err != nil {
		return tasklist.Result{}, err
	}
	deadline := time.Now().Add(cmp.Or(c.Timeout, Timeout) - settleTime)
	req, err := c.newRequest(call)
	if err != nil {
		return tasklist.Result{}, err
	}
	channel, private := c.channelOf(req)
	x := exchange{channel, req.ID}
	if private {
		// Every parent scans every channel, and only pi-subagents clears old ones away.
		defer removeIfEmpty(filepath.Dir(x.requestPath()), filepath.Dir(x.replyPath()), channel)
	}
	if err = send(ctx, x, req); errors.Is(err, fs.ErrNotExist) {
		err = send(ctx, x, req) // pi-subagents has just cleared this one away
	}
	if err != nil {
		return tasklist.Result{}, err
	}
	answer, err := c.await(ctx, x, deadline)
	if err != nil {
		return tasklist.Result{}, err
	}
	return answer.result(c.Session, call)
}

func (c Child) env(name string) string { return text.Trim(c.Getenv("PI_SUBAGENT_" + name)) }

func (c Child) newRequest(call tasklist.Call) (request, error) {
	now := time.Now()
	index, _ := strconv.Atoi(c.env("CHILD_INDEX"))
	params, err := json.Marshal(call)
	if len(params) > tasklist.MaxSize {
		err = problem.New("the call is over the limit of %d MiB", tasklist.MaxSize>>20).Hint("shorten its text")
	}
	return request{
		Type: requestType, ID: fmt.Sprintf("%s%d-%s", namePrefix, now.UnixMilli(), newUUID()),
		RunID: cmp.Or(c.env("RUN_ID"), fmt.Sprintf("%s%d-%s", namePrefix, os.Getpid(), newUUID()[:8])),
		Agent: cmp.Or(c.env("CHILD_AGENT"), "child"), ChildIndex: index,
		Session: c.Session, Params: params, CreatedAt: now.UTC().Format("2006-01-02T15:04:05.000Z"),
	}, err
}

// channelOf returns the channel's directory, and whether it is for this request alone.
func (c Child) channelOf(req request) (dir string, private bool) {
	if given := c.env("SUPERVISOR_CHANNEL_DIR"); given != "" {
		return filepath.Clean(given), false
	}
	name := namePart(req.RunID) + "-" + namePart(req.Agent) + "-" + namePart(cmp.Or(c.env("CHILD_INDEX"), "0"))
	return filepath.Join(Roots(c.Getenv)[0], name), c.env("RUN_ID") == ""
}

// namePart turns each run of characters that are unsafe in a file name into "_".
func namePart(s string) string {
	var out []byte
	inRun := false
	for _, c := range []byte(s) {
		safe := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || strings.IndexByte("_.-", c) >= 0
		if safe {
			out = append(out, c)
		} else if !inRun {
			out = append(out, '_')
		}
		inRun = !safe
	}
	return string(out[:min(len(out), 80)])
}

func removeIfEmpty(dirs ...string) {
	for _, dir := range dirs {
		_ = os.Remove(dir)
	}
}

func send(ctx context.Context, x exchange, req request) (err error) {
	if root := filepath.Dir(x.channel); filepath.Base(root) == channelsDir {
		err = checkRoot(root, true)
	} else if err = os.MkdirAll(root, 0o700); err != nil {
		err = problem.File("create", root, err)
	}
	if err == nil {
		err = checkDirs(true, x.channel, filepath.Dir(x.replyPath()), filepath.Dir(x.requestPath()))
	}
	if err != nil {
		return err
	}
	if err := publish(ctx, x.requestPath(), req); err != nil {
		return problem.File("write", x.requestPath(), err)
	}
	return nil
}

func (c Child) await(ctx context.Context, x exchange, deadline time.Time) (*reply, error) {
	if answer, err := poll(ctx, x, deadline); answer != nil || err != nil {
		return answer, err
	}
	withdrawn := x.take()
	settle := settleTime * 4 / 5
	if withdrawn {
		settle /= 2 // pi-todo-parent unlinks a request last, so it may be answering even so
	} else if ctx.Err() != nil {
		settle = max(settle, min(2*time.Second, time.Until(deadline)))
	}
	switch answer, err := poll(context.WithoutCancel(ctx), x, time.Now().Add(settle)); {
	case answer != nil || err != nil:
		return answer, err
	case !withdrawn:
		return nil, problem.New("session %s took the request, but did not answer", c.Session).Hint(listFirst)
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	}
	return nil, c.unanswered(ctx)
}

// unanswered returns the error for a request that nobody took. Its hint says what the parent lacks.
func (c Child) unanswered(ctx context.Context) error {
	const installPeer = `"pi install npm:@tinoy/pi-todo-parent"`
	session, timeout := text.ShellWord(c.Session), cmp.Or(c.Timeout, Timeout)
	for _, l := range Listeners(ctx, c.Session, c.Getenv) {
		if l.Kind == RpivTodo {
			return problem.New("%w for session %s: it uses rpiv-todo, so todosync leaves its requests to pi-todo-parent, which did not answer within %v; the request was withdrawn",
				errNoParent, c.Session, timeout).
				Hint("for rpiv-todo's list run %s and restart the parent; for the list of its tasks tool use \"todosync task -C %s --list %s\" without --parent",
					installPeer, text.ShellWord(l.Project), session)
		}
	}
	return problem.New("%w for session %s: neither todosync's pi extension nor pi-todo-parent answered within %v, so the request was withdrawn",
		errNoParent, c.Session, timeout).
		Hint("in the parent's project run \"todosync hook install pi\" and restart pi, or keep \"todosync watch --list %s\" running; "+
			"a parent that uses rpiv-todo needs %s", session, installPeer)
}

// poll returns nil if there is no reply by the deadline, or when ctx ends.
func poll(ctx context.Context, x exchange, deadline time.Time) (*reply, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, replyPoll) {
		var answer reply
		var mistyped *json.UnmarshalTypeError
		// Any other error is a reply that is not there yet, or is being written in place.
		if err := readMessage(ctx, x.replyPath(), &answer); err == nil || errors.As(err, &mistyped) {
			x.take() // a parent that died before it unlinked the request would apply it again
			_ = os.Remove(x.replyPath())
			if err != nil {
				return nil, problem.New("cannot read the parent's reply: %q has the wrong type", mistyped.Field).Hint(listFirst)
			}
			return &answer, nil
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			return nil, nil //nolint:nilerr // the caller tells the two apart
		}
		time.Sleep(pause)
	}
}

// result fills in what a parent other than todosync leaves out.
func (r reply) result(session string, call tasklist.Call) (tasklist.Result, error) {
	result := tasklist.Result{Snapshot: tasklist.Empty(session), Action: call.Action, Project: r.Project}
	result.Tasks = append(result.Tasks, r.Tasks...)
	result.Revision, result.NextID = r.Revision, max(r.NextID, 1)
	for _, task := range r.Tasks {
		result.NextID = max(result.NextID, task.ID+1)
	}
	isFromTodosync := r.NextID > 0
	if !r.OK {
		hint := cmp.Or(r.Hint, "correct the call, or list the tasks to see their state")
		if r.Hint == "" && call.Tasks != nil {
			hint = "the parent's list may not take batches: create one task at a time"
		}
		err := problem.New("the parent refused: %s", cmp.Or(r.Error, "it gave no reason")).Hint("%s", hint)
		if r.Tasks == nil {
			return tasklist.Result{}, err
		}
		result.Error, result.Hint = err.Error(), hint
		return result, err
	}
	op := r.Op
	switch {
	case len(op.TaskIDs) > 0:
		op.TaskID = op.TaskIDs[0]
	case op.TaskID > 0:
		op.TaskIDs = []int{op.TaskID}
	}
	if !isFromTodosync && call.Note != nil {
		op.Ignored = "note"
	}
	unchanged := op.Changed != nil && !*op.Changed || op.Count != nil && *op.Count == 0
	result.Op, result.Changed = op, call.Action.Writes() && !unchanged
	return result, nil
}

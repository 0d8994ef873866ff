package bridge

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/channel"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
)

// parentTimeout is when the extension gives up on a process that has overrun the channel's own limit.
const parentTimeout = channel.Timeout + 3*time.Second

func (v *visit) isChild() bool {
	env := func(name string) string { return text.Trim(v.call.Config.Getenv("PI_SUBAGENT_" + name)) }
	return env("CHILD") == "1" || env("SUPERVISOR_CHANNEL_DIR") != ""
}

// isForkedChild reports a session that began as a copy of one that goes on. The
// lists in the copy, and their todos, stay the original's.
func (v *visit) isForkedChild() bool {
	return v.session.ParentPath != "" && (v.isChild() || v.in.Nested)
}

// listIsOurs reports whether children mean the list that todosync keeps. If they
// mean rpiv-todo's, their requests are pi-todo-parent's to answer.
func (v *visit) listIsOurs() bool {
	if v.session.ListTool == rpivTool {
		return false
	}
	hasRpivTodo := slices.Contains(v.in.Tools[rpivTool], "subject") // pi-todos has titles
	return !hasRpivTodo || v.app.Lists().Exists(v.in.Session.ID)
}

// announce tells children, near and far, where the session runs and whose list
// they mean. It holds for as long as pi, which started this process, runs.
func (v *visit) announce(ctx context.Context) {
	listener := channel.Listener{List: v.in.Session.ID, Project: v.app.Root, Kind: channel.Pi, PID: os.Getppid()}
	if !v.listIsOurs() {
		listener.Kind = channel.RpivTodo
	}
	listener.Announce(ctx, v.call.Config.Getenv)
}

func (v *visit) channels() []string {
	if !v.listIsOurs() {
		return []string{}
	}
	return channel.Roots(v.call.Config.Getenv)
}

func (v *visit) answerChildren(ctx context.Context) {
	if !v.listIsOurs() {
		return
	}
	parent := channel.Parent{Store: v.app.Lists(), List: v.in.Session.ID, Getenv: v.call.Config.Getenv}
	for _, err := range parent.Answer(ctx).Problems {
		v.warn(err)
	}
}

// askParent carries out a call of todo_parent. It is a tool's call and no hook's,
// so it may take as long as the channel allows.
func askParent(ctx context.Context, call *hook.Call) (out *toolResult) {
	defer func() {
		if cause := recover(); cause != nil {
			out = failed(problem.New("internal error: %v", cause))
		}
	}()
	var in payload
	if err := readPayload(ctx, call, &in); err != nil {
		return failed(err)
	}
	task, err := tasklist.ParseCall(in.Params)
	if err != nil {
		return failed(err)
	}
	getenv := call.Config.Getenv
	session := channel.ParentSession(getenv)
	// A pi that was started from another's shell tool has inherited that one's id.
	if inherited := text.Trim(getenv("PI_SESSION_ID")); session == "" && inherited != in.Session.ID {
		session = inherited
	}

	ctx, cancel := context.WithTimeout(ctx, channel.Timeout)
	defer cancel()
	var result tasklist.Result
	if a, unusable := call.App(ctx, ""); unusable == nil {
		result, _, err = a.ApplyParentTask(ctx, session, task)
	} else {
		result, err = channel.Child{Session: session, Getenv: getenv}.Call(ctx, task)
	}
	if err != nil && result.Error == "" {
		return failed(err)
	}
	return &toolResult{Text: result.Text(), Details: result, IsError: err != nil}
}

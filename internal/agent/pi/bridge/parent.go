package bridge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/tasks/channel"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
)

// parentTimeout is when the extension gives up on a process that has overrun the channel's own limit.
const parentTimeout = channel.Timeout + 3*time.Second

// isChild reports a sub-agent, in a process of its own or in its parent's.
func (h *handler) isChild() bool {
	env := func(name string) string { return text.Trim(h.call.Config.Getenv("PI_SUBAGENT_" + name)) }
	return h.in.Nested || env("CHILD") == "1" || env("SUPERVISOR_CHANNEL_DIR") != ""
}

// isForkedChild reports a session that began as a copy of one that goes on. The
// lists in the copy, and their todos, stay the original's.
func (h *handler) isForkedChild() bool {
	return h.session.ParentPath != "" && h.isChild()
}

// listIsOurs reports whether children mean the list that todosync keeps. If they
// mean rpiv-todo's, their requests are pi-todo-parent's to answer.
func (h *handler) listIsOurs() bool {
	if h.session.ListTool == rpivTool {
		return false
	}
	return !h.hasRpivTodo() || h.app.Lists().Exists(h.in.Session.ID)
}

// announce records, for children in this or another project, where the session runs and which
// list is its own. The record is valid for as long as pi, which started this process, runs.
func (h *handler) announce(ctx context.Context) {
	listener := channel.Listener{List: h.in.Session.ID, Project: h.app.Root, Kind: channel.Pi, PID: os.Getppid()}
	if !h.listIsOurs() {
		listener.Kind = channel.RpivTodo
	}
	listener.Announce(ctx, h.call.Config.Getenv)
}

func (h *handler) channels() []string {
	if !h.listIsOurs() {
		return []string{}
	}
	return channel.Roots(h.call.Config.Getenv)
}

func (h *handler) answerChildren(ctx context.Context) {
	if !h.listIsOurs() {
		return
	}
	parent := channel.Parent{Store: h.app.Lists(), List: h.in.Session.ID, Getenv: h.call.Config.Getenv}
	for _, err := range parent.Answer(ctx).Problems {
		h.warn(err)
	}
}

// parentOf returns the id of the session that started a child, or "".
func parentOf(child payload, getenv func(string) string) string {
	// pi sets PI_SESSION_ID only for its shells. This process is not one of the child's shells, so
	// the value is inherited from the pi that started the child.
	inherited := text.Trim(getenv("PI_SESSION_ID"))
	if inherited == child.Session.ID {
		inherited = ""
	}
	return cmp.Or(channel.ParentOf(child.Session.ID, getenv), inherited)
}

const shellInstructions = `The session that started you keeps a task list, which "%[1]s task list --parent" shows. ` +
	`When you have finished and checked a task of it that you were given, run "%[1]s task update ID --status completed --parent".`

// instructChild tells a child to reach its parent's list through the shell, if the child is
// not allowed the tool todo_parent.
func (h *handler) instructChild(ctx context.Context) {
	if h.event != eventPrompt || !h.isChild() || h.isActive(parentTool) || !h.isActive("bash") {
		return
	}
	getenv := h.call.Config.Getenv
	hasList := func(l channel.Listener) bool {
		return l.Kind == channel.Pi && tasklist.Store{Project: &project.Project{Root: l.Project}}.Exists(l.List)
	}
	if !slices.ContainsFunc(channel.Listeners(ctx, channel.ParentOf(h.in.Session.ID, getenv), getenv), hasList) {
		return
	}
	program := "todosync"
	if path, err := os.Executable(); err == nil && !install.CanRun(program) {
		program = text.ShellWord(path)
	}
	h.out.Instructions = fmt.Sprintf(shellInstructions, program)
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
	session := parentOf(in, getenv)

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

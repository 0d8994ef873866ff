// Package bridge answers the extension that todosync installs in pi.
//
// The extension sends one JSON object for each event and carries out the one
// [Answer] that it gets. An installed extension outlives the binary that wrote it,
// so both objects only ever gain fields. When mirroring fails, the widget is still
// drawn and the session's own list still works.
package bridge

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// Handle answers one event, whatever happens.
func Handle(ctx context.Context, call *hook.Call, event string, opts install.Options) Answer {
	if event == parentTool {
		return Answer{Version: protocol, Result: askParent(ctx, call).cut()}
	}
	out := hook.Run(ctx, call, func(ctx context.Context) (Answer, error) {
		h := &handler{call: call, event: event, opts: opts}
		err := h.answer(ctx)
		if h.out.State != nil { // the payload was sound
			h.offerTools()
		}
		return h.out, err
	})
	answer := out.Value
	answer.Version, answer.Result = protocol, answer.Result.cut()
	if out.Failure != nil && event == tasksTool && answer.Result == nil {
		answer.Result = failed(out.Failure)
	} else if out.IsNews || out.Failure != nil && event == eventCommand {
		answer.tell(out.Failure.Error(), problem.HintOf(out.Failure))
	}
	answer.warn(out.Warnings)
	return answer
}

// A handler holds the work on one event.
type handler struct {
	call  *hook.Call
	event string
	opts  install.Options
	in    payload
	out   Answer

	app     *app.App
	session *transcript.Session
	// gateErr is why the project has no provider, if that is a failure.
	gateErr error
	// forModel is text that the pipeline has recorded as given to the model, so the answer must carry it.
	forModel string
}

func (h *handler) answer(ctx context.Context) error {
	if err := h.open(ctx); err != nil {
		return err
	}
	before := h.in.State // a copy; h.out.State points to the original
	if h.event == eventCommand {
		h.runCommand(ctx)
		// The rest is done as for a poll: a command can come in the middle of a turn, and the widget must show its effect.
		h.event = eventPoll
	}
	if h.session == nil {
		h.answerUnread(ctx)
		return nil
	}
	if h.isForkedChild() {
		h.session.HasList, h.session.Items = false, nil
	}
	list := h.keepList(ctx)
	h.announce(ctx)
	snapshot := h.mirror(ctx, list, before)
	h.call.Warn(snapshot)
	h.draw(snapshot.Sources)
	h.nudge(list)
	h.tellModel(before.IsBriefed)
	h.instructChild(ctx)
	h.watch(snapshot)
	h.out.State.Arrival = ""
	return nil
}

func (h *handler) open(ctx context.Context) (err error) {
	if err := readPayload(ctx, h.call, &h.in); err != nil {
		return err
	}
	h.call.About(h.in.Session.ID, h.event)
	switch h.event {
	case eventStart, eventPrompt, eventSync, eventTree, eventPoll, eventCommand, tasksTool:
	default:
		return hook.UnknownShape(problem.New("unknown event %q", h.event))
	}
	if h.event == eventStart || h.event == eventTree {
		h.in.State.Arrival, h.in.State.IsBriefed = h.event, false
	}
	h.out.State = &h.in.State
	if h.event == eventStart {
		h.out.Completions = completions
	}
	if h.app, h.gateErr = h.call.App(ctx, ""); h.gateErr != nil {
		h.call.Config.Provider = "off"
		if h.app, err = h.call.App(ctx, ""); err != nil {
			return h.gateErr
		}
	}
	return h.readSession(ctx)
}

// readSession leaves the session nil while a long transcript is read in the background.
func (h *handler) readSession(ctx context.Context) (err error) {
	if session := h.in.Session; session.File != "" {
		h.session, err = h.call.ReadSession(ctx, h.app, session.File, transcript.Options{Leaf: session.Leaf}, nil)
		return err
	}
	var lines bytes.Buffer
	for _, entry := range h.in.Session.Entries {
		_ = json.Compact(&lines, entry) // it has been decoded once
		lines.WriteByte('\n')
	}
	h.session, err = transcript.ReadStream(ctx, &lines, "the session", transcript.Options{Formats: agent.Formats(), SessionID: h.in.Session.ID})
	return err
}

func readPayload(ctx context.Context, call *hook.Call, in *payload) error {
	if err := call.Payload(ctx, in); err != nil {
		return err
	}
	if in.Version != protocol || in.Session.ID == "" {
		return hook.UnknownShape(problem.New("the payload is not version %d of what the pi extension sends", protocol))
	}
	return nil
}

// tell adds a message and its remedy to the notification.
func (a *Answer) tell(message, hint string) {
	lines := "todosync: " + text.Line(message)
	if hint != "" {
		lines += "\nhint: " + text.Line(hint)
	}
	a.Notify = strings.TrimPrefix(a.Notify+"\n"+lines, "\n")
}

func (a *Answer) warn(warnings []provider.Warning) {
	const listed = 3
	warnings = view.FoldWarnings(warnings)
	for _, w := range warnings[:min(len(warnings), listed)] {
		switch {
		case w.File != "" && w.Line > 0:
			w.Message = fmt.Sprintf("%s:%d: %s", w.File, w.Line, w.Message)
		case w.File != "":
			w.Message = w.File + ": " + w.Message
		}
		a.tell(w.Message, w.Hint)
	}
	if more := len(warnings) - listed; more > 0 {
		a.tell(fmt.Sprintf("and %d more", more), `run "todosync status" to see them`)
	}
}

// warn passes on an error that stops nothing.
func (h *handler) warn(err error) {
	if err != nil {
		h.call.Warn(&view.Snapshot{Warnings: []provider.Warning{{Message: err.Error(), Hint: problem.HintOf(err)}}})
	}
}

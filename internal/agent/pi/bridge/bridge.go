// Package bridge answers the extension that todosync installs in pi.
//
// The extension sends one JSON object for each event and carries out the one
// [Answer] that it gets. It outlives the binary that wrote it, so both objects
// only ever gain fields. No failure costs the widget or a change to the list.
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

const protocol = 1

// The events, beside which each tool's name is one.
const (
	eventStart   = "start"   // a session was started, resumed, forked or reloaded
	eventSync    = "sync"    // its branch has grown
	eventPrompt  = "prompt"  // the user has sent a prompt, which the branch does not hold yet
	eventTree    = "tree"    // it has moved to another branch
	eventPoll    = "poll"    // something changed while pi was not looking
	eventCommand = "command" // the user has typed /todosync
)

// A payload is what the extension knows of pi.
type payload struct {
	Version int `json:"version"`
	Session struct {
		ID   string `json:"id"`
		File string `json:"file"`
		Leaf string `json:"leaf"`
		// Entries are the header and the branch of a session that has no file.
		Entries []json.RawMessage `json:"entries"`
	} `json:"session"`
	// Plannotator is the data of its last state entry on the branch.
	Plannotator json.RawMessage `json:"plannotator"`
	// Tools has the names of each registered tool's parameters.
	Tools       map[string][]string `json:"tools"`
	ActiveTools []string            `json:"activeTools"`
	// Nested is set if the session began while another was open in the same process.
	Nested bool `json:"nested"`
	// Commands are those that extensions have registered.
	Commands []string `json:"commands"`
	// LastBriefing is the newest in the model's context, if that holds any.
	LastBriefing string `json:"lastBriefing"`
	// Mode is pi's: tui, rpc, print or json. The first extension sends none.
	Mode string `json:"mode"`
	// Columns is 0 unless pi draws on a terminal.
	Columns int             `json:"columns"`
	State   state           `json:"state"`
	Params  json.RawMessage `json:"params"`
}

// isFirstExtension reports the extension as it was first released. It sends no
// prompt, and can add words only to a single request.
func (p *payload) isFirstExtension() bool { return p.Mode == "" }

// hasUI reports that pi shows every message, and can ask. The first extension reveals only a terminal.
func (p *payload) hasUI() bool { return p.Mode == "tui" || p.Mode == "rpc" || p.Columns > 0 }

// state is what one call leaves for the next. The extension holds it, so it
// needs no disk that may be failing, and ends when pi closes the session.
type state struct {
	// Off is set when the mirror has failed for Plan.
	Off bool `json:"off,omitempty"`
	// Plan identifies the approval, or while Off, any plan. Provider is the gate's name.
	Plan     string `json:"plan,omitempty"`
	Provider string `json:"provider,omitempty"`
	// Arrival is eventStart or eventTree until the branch that pi came to has been read.
	Arrival string `json:"arrival,omitempty"`
	// Revision is that of the session's own list.
	Revision int `json:"revision,omitempty"`
	// Markers are the keys of those that have been passed on, and Shown the plans in the widget.
	Markers []string `json:"markers,omitempty"`
	Shown   []string `json:"shown,omitempty"`
	// IsHidden is set while the user has hidden the widget.
	IsHidden bool `json:"isHidden,omitempty"`
	// IsBriefed is set once a call could brief the model on this branch.
	IsBriefed bool `json:"isBriefed,omitempty"`
	// ForRequest is what the first extension is to add to the coming request.
	ForRequest string `json:"forRequest,omitempty"`
}

// An Answer is what the extension is to do. It leaves alone what is absent.
type Answer struct {
	Version int      `json:"version"`
	State   *state   `json:"state,omitempty"`
	Widget  []string `json:"widget,omitzero"`
	Notify  string   `json:"notify,omitempty"`
	Entries []entry  `json:"entries,omitempty"`
	// Check is due if the run ends here, and Reminder if it goes on.
	Check    string `json:"check,omitempty"`
	Reminder string `json:"reminder,omitempty"`
	// Briefing is to stay in the conversation, and Instructions to join the system prompt.
	Briefing     string `json:"briefing,omitempty"`
	Instructions string `json:"instructions,omitempty"`
	// Say or Ask answers /todosync, and Completions are its arguments.
	Say         string       `json:"say,omitempty"`
	Ask         *question    `json:"ask,omitempty"`
	Completions []completion `json:"completions,omitempty"`

	Tools  []tool      `json:"tools,omitempty"`
	Watch  *watch      `json:"watch,omitempty"`
	Result *toolResult `json:"result,omitempty"`
}

// An entry is a custom entry for the transcript, which the model never sees.
type entry struct {
	CustomType string `json:"customType"`
	Data       any    `json:"data"`
}

// watch names what the extension looks at while idle; a change is an eventPoll.
type watch struct {
	Files    []string `json:"files"`
	Channels []string `json:"channels"`
}

// Handle answers one event, whatever happens.
func Handle(ctx context.Context, call *hook.Call, event string, opts install.Options) Answer {
	if event == parentTool {
		return Answer{Version: protocol, Result: askParent(ctx, call).cut()}
	}
	out := hook.Run(ctx, call, func(ctx context.Context) (Answer, error) {
		v := &visit{call: call, event: event, opts: opts}
		err := v.answer(ctx)
		if v.out.State != nil { // the payload was sound
			v.offerTools()
		}
		return v.out, err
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

// A visit is the work on one event.
type visit struct {
	call  *hook.Call
	event string
	opts  install.Options
	in    payload
	out   Answer

	app     *app.App
	session *transcript.Session
	// gateErr is why the project has no provider, if that is a failure.
	gateErr error
	// forModel is what the pipeline has recorded as told, so it must reach the model.
	forModel string
}

func (v *visit) answer(ctx context.Context) error {
	if err := v.open(ctx); err != nil {
		return err
	}
	st, before := v.out.State, v.in.State
	if v.event == eventCommand {
		v.runCommand(ctx)
		v.event = eventPoll // it can come in the middle of a turn, and the widget is to show what it did
	}
	if v.session == nil {
		v.answerUnread(ctx)
		return nil
	}
	if v.isForkedChild() {
		v.session.HasList, v.session.Items = false, nil
	}
	list := v.keepList(ctx)
	v.announce(ctx)
	snapshot := v.mirror(ctx, list, before)
	v.call.Warn(snapshot)
	v.draw(snapshot.Sources)
	v.nudge(list)
	v.tellModel(before.IsBriefed)
	v.instructChild(ctx)
	v.watch(snapshot)
	st.Arrival = ""
	return nil
}

func (v *visit) open(ctx context.Context) (err error) {
	if err := readPayload(ctx, v.call, &v.in); err != nil {
		return err
	}
	v.call.About(v.in.Session.ID, v.event)
	switch v.event {
	case eventStart, eventPrompt, eventSync, eventTree, eventPoll, eventCommand, tasksTool:
	default:
		return hook.UnknownShape(problem.New("unknown event %q", v.event))
	}
	if v.event == eventStart || v.event == eventTree {
		v.in.State.Arrival, v.in.State.IsBriefed = v.event, false
	}
	v.out.State = &v.in.State
	if v.event == eventStart {
		v.out.Completions = completions
	}
	if v.app, v.gateErr = v.call.App(ctx, ""); v.gateErr != nil {
		v.call.Config.Provider = "off"
		if v.app, err = v.call.App(ctx, ""); err != nil {
			return v.gateErr
		}
	}
	return v.readSession(ctx)
}

// readSession leaves the session nil while a long transcript is read in the background.
func (v *visit) readSession(ctx context.Context) (err error) {
	if session := v.in.Session; session.File != "" {
		v.session, err = v.call.ReadSession(ctx, v.app, session.File, transcript.Options{Leaf: session.Leaf}, nil)
		return err
	}
	var lines bytes.Buffer
	for _, entry := range v.in.Session.Entries {
		_ = json.Compact(&lines, entry) // it has been decoded once
		lines.WriteByte('\n')
	}
	v.session, err = transcript.ReadStream(ctx, &lines, "the session", transcript.Options{Formats: agent.Formats(), SessionID: v.in.Session.ID})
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
func (v *visit) warn(err error) {
	if err != nil {
		v.call.Warn(&view.Snapshot{Warnings: []provider.Warning{{Message: err.Error(), Hint: problem.HintOf(err)}}})
	}
}

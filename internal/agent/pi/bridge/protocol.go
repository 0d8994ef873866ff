package bridge

import (
	"encoding/json"
)

const protocol = 1

// The extension's events. A call of a tool is an event too, under the tool's name.
const (
	eventStart   = "start"   // a session was started, resumed, forked or reloaded
	eventSync    = "sync"    // its branch has grown
	eventPrompt  = "prompt"  // the user has sent a prompt, which the branch does not hold yet
	eventTree    = "tree"    // it has moved to another branch
	eventPoll    = "poll"    // a watched file or channel, or the branch of an idle session, has changed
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

// hasUI reports whether pi shows every message, and can open a dialog. The first extension sends
// no mode, so for it only a terminal's width shows that.
func (p *payload) hasUI() bool { return p.Mode == "tui" || p.Mode == "rpc" || p.Columns > 0 }

// state is what one call leaves for the next. The extension holds it, so it
// needs no disk that may be failing, and ends when pi closes the session.
type state struct {
	// Off is set when the mirror has failed for Plan.
	Off bool `json:"off,omitempty"`
	// Plan is the key of the session's approval, or while Off, the planIdentity of the plan that
	// failed. Provider is the state of pi-todos.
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

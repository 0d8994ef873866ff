package transcript

import "github.com/tidwall/gjson"

// A Format is one agent's way of writing a transcript.
type Format struct {
	// Name is stored in checkpoints. For an agent that has hooks it is the agent's name.
	Name string
	// Writers are the programs that write this format, as users know them.
	Writers []string
	// Recognise reports whether an entry could only be of this format.
	Recognise func(Entry) bool
	// NewReader returns a pointer to a reader that has read nothing.
	NewReader func() Reader
	// Branch, if set, finds the lines that were undone.
	Branch func(*Lines, Position) (Branch, error)
	// Continues, if set, reads from a file's first entry whether it goes on from
	// another file. The path is empty for a stream.
	Continues func(path string, first Entry) Continuation
	// IsIncremental, if set, is true for a tool whose call the next call does
	// not repeat, so that it must be remembered until the transcript holds it.
	IsIncremental func(tool string) bool
	// UserWords, if set, takes out of a prompt what the agent sends in the
	// user's name. isPrompt is false if that was all of it.
	UserWords func(text string) (prompt string, isPrompt bool)
	// CutShort, if set, explains a document that has this beginning and cannot be parsed.
	// It returns nil for one of another format.
	CutShort func(head string) error
	// HasLeaves is true if Branch follows [Options.Leaf].
	HasLeaves bool
	// Portable is true if message ids tell sessions apart by themselves, so
	// that keys leave out the session's id and survive a fork.
	Portable bool
}

// A Reader replays the entries of one transcript. Its exported fields are saved
// in checkpoints, under the rules for a [State].
type Reader interface {
	Read(*State, Entry)
}

// A Finisher is a Reader that holds entries back.
type Finisher interface {
	// Finish replays those entries. It runs after the checkpoint is taken.
	Finish(*State)
}

// A CallReader is a Reader for an agent whose hooks can run ahead of its
// transcript. It must record markers with [State.MarkCounted].
type CallReader interface {
	// ReadCall replays a call that a hook reports, or says that its shape is unknown.
	ReadCall(s *State, c ToolCall, response gjson.Result) (known bool)
}

// A PromptReader is a Reader for an agent in which a prompt can approve a plan.
type PromptReader interface {
	// ReadPrompt replays a prompt that a hook reports. It begins no turn.
	ReadPrompt(s *State, prompt string)
}

// A TextHolder is a Reader that can tell whether the transcript has caught up with a hook.
type TextHolder interface {
	// Holds reports whether the transcript has the text that a hook gave as a turn's last.
	Holds(text string) bool
}

func formatNamed(formats []Format, name string) (Format, bool) {
	for _, f := range formats {
		if f.Name == name {
			return f, true
		}
	}
	return Format{}, false
}

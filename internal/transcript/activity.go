package transcript

import (
	"maps"
	"slices"
	"strings"
)

// Activity sums up the current run: what followed the last prompt. A round is
// an assistant message that calls at least one tool.
type Activity struct {
	Rounds int
	// sinceCall has, for each tool called in this run, the number of rounds since its last call.
	sinceCall map[string]int
	// Offered lists, sorted, the tools that the model can call. If the transcript does not
	// record those, it lists the tools that were called.
	Offered []string
	// IsCheck is true if the run began with a "[todo check]" message. Such a
	// message always begins a run, whoever sent it.
	IsCheck bool
}

// RoundsSince counts the run's rounds after its last call of tool, or all of
// them if there was none.
func (a Activity) RoundsSince(tool string) int {
	if n, called := a.sinceCall[tool]; called {
		return n
	}
	return a.Rounds
}

// Offers reports whether the model can call tool.
func (a Activity) Offers(tool string) bool { return slices.Contains(a.Offered, tool) }

// IsCheck reports whether text is todosync's request to bring a list up to date.
func IsCheck(text string) bool { return strings.HasPrefix(text, "[todo check]") }

// A Run is the activity since the last prompt, and the tools known so far.
type Run struct {
	Number   int             `json:",omitzero"`
	IsCheck  bool            `json:",omitzero"`
	Rounds   int             `json:",omitzero"`
	Message  string          `json:",omitzero"` // the id of the last round's message
	LastCall map[string]int  `json:",omitzero"` // the round of each tool's last call
	Called   map[string]bool `json:",omitzero"`
	Offered  map[string]bool `json:",omitzero"` // nil if no tool set is recorded
}

// Begin starts the next run.
func (r *Run) Begin(isCheck bool) {
	*r = Run{Number: r.Number + 1, IsCheck: isCheck, Called: r.Called, Offered: r.Offered}
}

// Call records a call. Consecutive calls from one message are one round.
func (r *Run) Call(message, tool string) {
	if message != r.Message || r.Rounds == 0 {
		r.Rounds++
		r.Message = message
	}
	r.Touch(tool)
}

// Touch records that the current round called tool.
func (r *Run) Touch(tool string) {
	put(&r.LastCall, tool, r.Rounds)
	put(&r.Called, tool, true)
}

// Offer records whether the model can call tool.
func (r *Run) Offer(tool string, offered bool) { put(&r.Offered, tool, offered) }

func (r *Run) activity() Activity {
	tools := r.Offered
	if tools == nil {
		tools = r.Called
	}
	a := Activity{Rounds: r.Rounds, IsCheck: r.IsCheck}
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		if tools[tool] {
			a.Offered = append(a.Offered, tool)
		}
	}
	for tool, round := range r.LastCall {
		put(&a.sinceCall, tool, r.Rounds-round)
	}
	return a
}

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
	// sinceCall has, for each tool called in this run, the rounds that
	// followed its last call.
	sinceCall map[string]int
	// Offered is sorted. Where no tool set is recorded, it is the tools called.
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

func isCheck(text string) bool { return strings.HasPrefix(text, "[todo check]") }

// A run is the activity since the last prompt, and the tools known so far.
type run struct {
	Number   int             `json:",omitzero"`
	IsCheck  bool            `json:",omitzero"`
	Rounds   int             `json:",omitzero"`
	Message  string          `json:",omitzero"` // the id of the last round's message
	LastCall map[string]int  `json:",omitzero"` // the round of each tool's last call
	Called   map[string]bool `json:",omitzero"`
	Offered  map[string]bool `json:",omitzero"` // nil if no tool set is recorded
}

func (r *run) begin(isCheck bool) {
	*r = run{Number: r.Number + 1, IsCheck: isCheck, Called: r.Called, Offered: r.Offered}
}

// call records a call. Consecutive calls from one message are one round.
func (r *run) call(message, tool string) {
	if message != r.Message || r.Rounds == 0 {
		r.Rounds++
		r.Message = message
	}
	r.touch(tool)
}

// touch records that the current round called tool.
func (r *run) touch(tool string) {
	put(&r.LastCall, tool, r.Rounds)
	put(&r.Called, tool, true)
}

func (r *run) activity() Activity {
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

package view

import (
	"cmp"
	"strconv"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/provider"
)

// JSONVersion changes only if a field changes its meaning. Fields may be added.
const JSONVersion = 1

// An ErrorJSON is the one object of a command that failed.
type ErrorJSON struct {
	Version int    `json:"version"`
	Error   string `json:"error"`
	Hint    string `json:"hint,omitempty"`
	// Plans lists the choices, if the error is that the user must choose a plan.
	Plans []string `json:"plans,omitempty"`
}

// NewErrorJSON describes a failure.
func NewErrorJSON(err error) ErrorJSON {
	return ErrorJSON{JSONVersion, err.Error(), problem.HintOf(err), problem.ChoicesOf(err)}
}

// A JSON is a Snapshot as --json prints it.
type JSON struct {
	Version   int           `json:"version"`
	Dir       string        `json:"dir"`
	Provider  string        `json:"provider"`
	Notice    string        `json:"notice,omitempty"`
	Providers []Provider    `json:"providers,omitempty"`
	DryRun    bool          `json:"dryRun,omitempty"`
	Waiting   int           `json:"waiting,omitempty"`
	Sources   []sourceJSON  `json:"sources"`
	Warnings  []WarningJSON `json:"warnings"`
}

type sourceJSON struct {
	Kind      provider.Kind   `json:"kind"`
	ID        string          `json:"id"`
	Done      int             `json:"done"`
	Total     int             `json:"total"`
	Forgotten bool            `json:"forgotten,omitempty"`
	Items     []ItemJSON      `json:"items"`
	Changes   []changeJSON    `json:"changes,omitzero"`
	Providers []secondaryJSON `json:"providers,omitempty"`
	// Obstacles is set by "check --complete".
	Obstacles []Obstacle `json:"obstacles,omitempty"`
}

// An ItemJSON is an item and its todo.
type ItemJSON struct {
	Step       int            `json:"step"`
	Text       string         `json:"text"`
	State      provider.State `json:"state"`
	Todo       string         `json:"todo,omitempty"`
	Line       int            `json:"line,omitempty"`
	Status     string         `json:"status,omitempty"`
	ClaimedBy  string         `json:"claimedBy,omitempty"`
	ActiveForm string         `json:"activeForm,omitempty"`
	Note       string         `json:"note,omitempty"`
	Notes      string         `json:"notes,omitempty"`
	Owner      string         `json:"owner,omitempty"`
	BlockedBy  []int          `json:"blockedBy,omitempty"`
	Address    string         `json:"address"`
	Heading    string         `json:"heading,omitempty"`
	Optional   bool           `json:"optional,omitempty"`
	Criterion  bool           `json:"criterion,omitempty"`
	Substeps   []substepJSON  `json:"substeps,omitempty"`
	Claim      Claim          `json:"claim,omitzero"`
	// Details is set by "show".
	Details string `json:"details,omitempty"`
}

type substepJSON struct {
	Address  string         `json:"address"`
	Text     string         `json:"text"`
	State    provider.State `json:"state"`
	Line     int            `json:"line,omitempty"`
	Depth    int            `json:"depth"`
	Optional bool           `json:"optional,omitempty"`
}

type changeJSON struct {
	Action   provider.Action `json:"action"`
	Step     int             `json:"step"`
	Todo     string          `json:"todo,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	OldTitle string          `json:"oldTitle,omitempty"`
	HasNotes bool            `json:"hasNotes,omitempty"`
}

// A WarningJSON converts from a provider.Warning.
type WarningJSON struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	Topic   string `json:"topic,omitempty"`
}

// NewWarningsJSON converts warnings. It never returns nil, so that JSON shows an empty array.
func NewWarningsJSON(warnings []provider.Warning) []WarningJSON {
	out := make([]WarningJSON, len(warnings))
	for i, w := range warnings {
		out[i] = WarningJSON(w)
	}
	return out
}

// NewJSON converts a snapshot. A command that only reads passes false for withChanges.
func NewJSON(snapshot *Snapshot, withChanges bool) JSON {
	out := JSON{
		Version: JSONVersion, Dir: snapshot.Dir, Provider: snapshot.Provider, Notice: snapshot.Notice, DryRun: snapshot.DryRun, Waiting: snapshot.Waiting,
		Providers: snapshot.Providers, Sources: []sourceJSON{}, Warnings: NewWarningsJSON(snapshot.Warnings),
	}
	for _, s := range snapshot.Sources {
		source := sourceJSON{Kind: s.List.Kind, ID: s.List.ID, Forgotten: s.Forgotten, Items: make([]ItemJSON, 0, len(s.List.Items))}
		source.Done, source.Total = s.List.Progress()
		for i := range s.List.Items {
			if s.List.Items[i].State != provider.Dropped {
				source.Items = append(source.Items, NewItemJSON(s, i))
			}
		}
		source.Providers = secondariesJSON(s, withChanges)
		if withChanges {
			source.Changes = changesJSON(s.Changes)
		}
		out.Sources = append(out.Sources, source)
	}
	return out
}

func changesJSON(changes []provider.Change) []changeJSON {
	out := make([]changeJSON, len(changes))
	for i, c := range changes {
		out[i] = changeJSON{c.Action, c.Number, c.Todo, c.Reason, c.OldTitle, c.HasNotes}
	}
	return out
}

// NewItemJSON converts the item at an index.
func NewItemJSON(s *Source, i int) ItemJSON {
	item, todo := &s.List.Items[i], &s.Todos[i]
	out := ItemJSON{
		Step: item.Number, Text: item.Text, State: item.State, Todo: todo.ID, Line: s.Line(item.Number), ClaimedBy: todo.Assignee,
		ActiveForm: item.ActiveForm, Note: item.Note, Notes: todo.Notes, Owner: item.Owner, BlockedBy: item.BlockedBy,
		Address: cmp.Or(item.Address, strconv.Itoa(item.Number)), Heading: item.Heading, Optional: item.Optional, Criterion: item.Criterion,
		Claim: s.Claims[item.Number],
	}
	for _, sub := range item.Substeps {
		if sub.State != provider.Dropped {
			out.Substeps = append(out.Substeps, substepJSON{sub.Address, sub.Text, sub.State, s.Line(sub.Number), sub.Depth, sub.Optional})
		}
	}
	if todo.Diverged {
		out.Status = todo.Status
	}
	return out
}

type secondaryJSON struct {
	Name    string              `json:"name"`
	Items   []secondaryItemJSON `json:"items"`
	Changes []changeJSON        `json:"changes,omitzero"`
}

type secondaryItemJSON struct {
	Step      int    `json:"step"`
	Todo      string `json:"todo"`
	Status    string `json:"status,omitempty"`
	ClaimedBy string `json:"claimedBy,omitempty"`
	Notes     string `json:"notes,omitempty"`
}

func secondariesJSON(s *Source, withChanges bool) (all []secondaryJSON) {
	for _, other := range s.Secondaries {
		out := secondaryJSON{Name: other.Name, Items: []secondaryItemJSON{}}
		for i, todo := range other.Todos {
			item := secondaryItemJSON{Step: s.List.Items[i].Number, Todo: todo.ID, ClaimedBy: todo.Assignee, Notes: todo.Notes}
			if todo.Diverged {
				item.Status = todo.Status
			}
			if todo.ID != "" {
				out.Items = append(out.Items, item)
			}
		}
		if withChanges {
			out.Changes = changesJSON(other.Changes)
		}
		all = append(all, out)
	}
	return all
}

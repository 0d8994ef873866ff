package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// jsonVersion changes only if a field changes its meaning. Fields may be added.
const jsonVersion = 1

type errorJSON struct {
	Version int    `json:"version"`
	Error   string `json:"error"`
	Hint    string `json:"hint,omitempty"`
}

type reportJSON struct {
	Version  int           `json:"version"`
	Dir      string        `json:"dir"`
	Provider string        `json:"provider"`
	Notice   string        `json:"notice,omitempty"`
	DryRun   bool          `json:"dryRun,omitempty"`
	Sources  []sourceJSON  `json:"sources"`
	Warnings []warningJSON `json:"warnings"`
}

type sourceJSON struct {
	Kind      provider.Kind `json:"kind"`
	ID        string        `json:"id"`
	Done      int           `json:"done"`
	Total     int           `json:"total"`
	Forgotten bool          `json:"forgotten,omitempty"`
	Items     []itemJSON    `json:"items"`
	Changes   []changeJSON  `json:"changes,omitzero"`
}

type itemJSON struct {
	Step       int            `json:"step"`
	Text       string         `json:"text"`
	State      provider.State `json:"state"`
	Todo       string         `json:"todo,omitempty"`
	Line       int            `json:"line,omitempty"`
	Status     string         `json:"status,omitempty"`
	ClaimedBy  string         `json:"claimedBy,omitempty"`
	ActiveForm string         `json:"activeForm,omitempty"`
	Note       string         `json:"note,omitempty"`
	Owner      string         `json:"owner,omitempty"`
	BlockedBy  []int          `json:"blockedBy,omitempty"`
}

type changeJSON struct {
	Action   provider.Action `json:"action"`
	Step     int             `json:"step"`
	Todo     string          `json:"todo,omitempty"`
	Reason   string          `json:"reason,omitempty"`
	OldTitle string          `json:"oldTitle,omitempty"`
}

type warningJSON struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	Topic   string `json:"-"`
}

func newReportJSON(report *engine.Report, withChanges bool) reportJSON {
	out := reportJSON{
		Version: jsonVersion, Dir: report.Dir, Provider: report.Provider, Notice: report.Notice, DryRun: report.DryRun,
		Sources: []sourceJSON{}, Warnings: []warningJSON{},
	}
	for _, s := range report.Sources {
		source := sourceJSON{Kind: s.List.Kind, ID: s.List.ID, Forgotten: s.Forgotten, Items: make([]itemJSON, 0, len(s.List.Items))}
		source.Done, source.Total = s.List.Progress()
		for i := range s.List.Items {
			if s.List.Items[i].State != provider.Dropped {
				source.Items = append(source.Items, newItemJSON(s, i))
			}
		}
		if withChanges {
			source.Changes = make([]changeJSON, len(s.Changes))
			for i, c := range s.Changes {
				source.Changes[i] = changeJSON{c.Action, c.Number, c.Todo, c.Reason, c.OldTitle}
			}
		}
		out.Sources = append(out.Sources, source)
	}
	for _, w := range report.Warnings {
		out.Warnings = append(out.Warnings, warningJSON(w))
	}
	return out
}

func newItemJSON(s *engine.Source, i int) itemJSON {
	item, todo := &s.List.Items[i], &s.Todos[i]
	out := itemJSON{
		Step: item.Number, Text: item.Text, State: item.State, Todo: todo.ID, Line: s.Line(item.Number), ClaimedBy: todo.Assignee,
		ActiveForm: item.ActiveForm, Note: item.Note, Owner: item.Owner, BlockedBy: item.BlockedBy,
	}
	if todo.Diverged {
		out.Status = todo.Status
	}
	return out
}

// printJSON writes one object on one line.
func (a *app) printJSON(value any) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // every value is one of this package's plain structs
	}
	// JSON allows DEL, C1 controls and direction overrides unescaped; a terminal obeys them.
	out := make([]byte, 0, encoded.Len())
	for _, r := range encoded.String() {
		switch {
		case r < unicode.MaxASCII:
			out = append(out, byte(r))
		case text.Line(string(r)) != string(r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, string(r)...)
		}
	}
	_, _ = a.stdout.Write(out)
}

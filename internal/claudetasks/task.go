package claudetasks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

const (
	markKey   = "todosync"
	hiddenKey = "_internal"

	pending    = "pending"
	inProgress = "in_progress"
	completed  = "completed"
)

// A task is one file, with its keys in Claude Code's order.
type task struct {
	ID          string                     `json:"id"`
	Subject     string                     `json:"subject"`
	Description string                     `json:"description"`
	ActiveForm  string                     `json:"activeForm,omitempty"`
	Owner       string                     `json:"owner,omitempty"`
	Status      string                     `json:"status"`
	Blocks      []string                   `json:"blocks"`
	BlockedBy   []string                   `json:"blockedBy"`
	Metadata    map[string]json.RawMessage `json:"metadata,omitempty"`

	// unknown holds the keys that a newer Claude Code has added.
	unknown map[string]json.RawMessage
	// mark is nil for a task that is not ours.
	mark *mark
	// stored is the file's content.
	stored string
}

// A mark says which item a task mirrors, and what todosync last wrote into it.
// Whatever else the task holds is the model's.
type mark struct {
	Task     string         `json:"task"`
	Kind     provider.Kind  `json:"kind"`
	Source   string         `json:"source"`
	Number   int            `json:"number"`
	State    provider.State `json:"state"`
	Text     string         `json:"text"`
	Alias    string         `json:"alias,omitempty"`
	Heading  string         `json:"heading,omitempty"`
	Key      string         `json:"key,omitempty"`
	Nth      int            `json:"nth,omitempty"`
	Sum      string         `json:"sum,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	ClosedIn provider.State `json:"closedIn,omitempty"`

	Subject     string   `json:"subject"`
	Description string   `json:"description"`
	Owner       string   `json:"owner,omitempty"`
	BlockedBy   []string `json:"blockedBy,omitempty"`
	// Notes are those that todosync has added, which the model may replace without having read them.
	Notes []string `json:"notes,omitempty"`
}

func (m *mark) record() *reconcile.Record {
	r := &reconcile.Record{
		Todo: m.Task, Kind: m.Kind, Source: m.Source, Number: m.Number, State: m.State, Text: m.Text, Alias: m.Alias,
		Heading: m.Heading, Key: m.Key, Title: m.Subject, Nth: m.Nth, Sum: m.Sum, Reason: m.Reason, ClosedIn: m.ClosedIn,
	}
	if m.ClosedIn != "" {
		r.ClosedAs = reconcile.StatusDone
	}
	return r
}

func (m *mark) setRecord(r *reconcile.Record) {
	m.Task, m.Kind, m.Source, m.Number, m.State, m.Text, m.Alias = r.Todo, r.Kind, r.Source, r.Number, r.State, r.Text, r.Alias
	m.Heading, m.Key, m.Nth, m.Sum, m.Reason, m.ClosedIn = r.Heading, r.Key, r.Nth, r.Sum, r.Reason, r.ClosedIn
}

var errNotJSON = errors.New("it is empty or cut short, or is not JSON")

// decode fails with errNotJSON, or says how a whole file differs from a task.
func decode(id, content string) (*task, error) {
	t := &task{}
	if !json.Valid([]byte(content)) {
		return nil, errNotJSON
	}
	if json.Unmarshal([]byte(content), &t.unknown) != nil {
		return nil, errors.New("holds no object")
	}
	// Key by key, since package json would take "Status" for "status".
	err := cmp.Or(
		t.take("id", &t.ID, true), t.take("subject", &t.Subject, true), t.take("description", &t.Description, true),
		t.take("status", &t.Status, true), t.take("blocks", &t.Blocks, true), t.take("blockedBy", &t.BlockedBy, true),
		t.take("activeForm", &t.ActiveForm, false), t.take("owner", &t.Owner, false), t.take("metadata", &t.Metadata, false),
	)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]string{pending, inProgress, completed}, t.Status) {
		return nil, fmt.Errorf("has the status %.40q", t.Status)
	}
	// A copy of one of our files under another name claims nothing.
	if m := new(mark); json.Unmarshal(t.Metadata[markKey], m) == nil && m.Task == id && t.ID == id && m.Source != "" {
		t.mark, t.Metadata[markKey] = m, compact(m) // so that another spelling of the mark is no change
	}
	return t, nil
}

// take moves one key out of the unknown ones, into its field.
func (t *task) take(key string, field any, isRequired bool) error {
	value, exists := t.unknown[key]
	delete(t.unknown, key)
	switch {
	case !exists && isRequired:
		return fmt.Errorf("has no %s", key)
	case string(value) == "null":
		return fmt.Errorf("has null for %s", key)
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](json.Unmarshal(value, field)); ok {
		return fmt.Errorf("has a JSON %s in %s", mistyped.Value, key)
	}
	return nil
}

// encode writes what Claude Code would.
func (t *task) encode() string {
	data := bytes.TrimSuffix(compact(t), []byte("}"))
	for _, key := range slices.Sorted(maps.Keys(t.unknown)) {
		data = fmt.Appendf(data, ",%s:%s", compact(key), t.unknown[key])
	}
	var out bytes.Buffer
	_ = json.Indent(&out, append(data, '}'), "", "  ") // every part is JSON
	return literalSeparators.Replace(out.String())
}

// literalSeparators undoes two escapes that package json always writes, and JavaScript never.
var literalSeparators = strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029")

func compact(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // only strings, numbers and JSON
	return bytes.TrimSpace(out.Bytes())
}

// source is the zero value for a task that is not ours.
func (t *task) source() source {
	if t.mark == nil {
		return source{}
	}
	return source{t.mark.Kind, t.mark.Source}
}

// Notes implements [reconcile.File]. The model replaces a description whole, with or without our part.
func (t *task) Notes() string {
	before, after, _ := strings.Cut(t.Description, t.mark.Description)
	notes := paragraphs(before, after)
	for _, added := range t.addedNotes() {
		if !hasLines(notes, added) {
			notes = paragraphs(notes, added)
		}
	}
	return notes
}

// hasLines reports whether a text holds another as whole lines.
func hasLines(whole, part string) bool { return strings.Contains("\n"+whole+"\n", "\n"+part+"\n") }

// addedNotes also has one for a subject that the model has given the task.
func (t *task) addedNotes() []string {
	if t.Subject == t.mark.Subject || strings.TrimSpace(t.Subject) == "" {
		return t.mark.Notes
	}
	return append(slices.Clip(t.mark.Notes), paragraphs("Its subject was: "+t.Subject))
}

// hasModelsPart reports whether a task holds anything that its step cannot give again.
func (t *task) hasModelsPart() bool {
	if t.mark == nil {
		return true
	}
	isModelsKey := func(key string) bool { return key != markKey && key != hiddenKey }
	isModelsBlocker := func(id string) bool { return !slices.Contains(t.mark.BlockedBy, id) }
	return t.Notes() != "" || t.ActiveForm != "" ||
		slices.ContainsFunc(slices.Collect(maps.Keys(t.Metadata)), isModelsKey) || slices.ContainsFunc(t.BlockedBy, isModelsBlocker)
}

func paragraphs(parts ...string) string {
	for i := range parts {
		parts[i] = strings.Trim(parts[i], "\r\n")
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" }), "\n\n")
}

func (t *task) asTodo() *reconcile.Todo {
	status := t.Status
	switch {
	case status == pending:
		status = reconcile.StatusOpen
	case status == completed && t.mark.State == provider.Dropped:
		status = reconcile.StatusDropped
	case status == completed:
		status = reconcile.StatusDone
	}
	return &reconcile.Todo{ID: t.ID, Status: status, Assignee: t.Owner, Record: t.mark.record(), Created: fmt.Sprintf("%20s", t.ID), File: t}
}

func taskStatus(status string) string {
	switch {
	case reconcile.IsClosed(status):
		return completed
	case status == reconcile.StatusActive:
		return inProgress
	}
	return pending
}

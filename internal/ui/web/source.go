package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A source is one plan, session or list. Its texts are Markdown until it is rendered.
type source struct {
	summary
	items []item
	from  *view.Source
}

// A summary is what the sidebar, the overview and the top of a source show.
type summary struct {
	Key        string        `json:"key"`
	Kind       provider.Kind `json:"kind"`
	ID         string        `json:"id"`
	Name       string        `json:"name"`
	Agent      string        `json:"agent,omitempty"`
	Done       int           `json:"done"`
	Total      int           `json:"total"`
	At         time.Time     `json:"at,omitzero"`
	IsFinished bool          `json:"finished,omitempty"`
	IsStale    bool          `json:"stale,omitempty"`
	IsCurrent  bool          `json:"current,omitempty"`
	InFlight   []flight      `json:"inFlight,omitempty"`
	Next       *box          `json:"next,omitempty"`
	// Differences are those of its todos.
	Differences []difference `json:"differences,omitempty"`
	// Forget is the command that takes a session or a list off the panel.
	Forget string `json:"forget,omitempty"`
	// Revision changes whenever its items do.
	Revision string `json:"revision"`
}

// A box is a step, a sub-step or a task. Text is plain in a summary.
type box struct {
	Address   string         `json:"address"`
	Text      string         `json:"text"`
	State     provider.State `json:"state"`
	Depth     int            `json:"depth,omitempty"`
	Optional  bool           `json:"optional,omitempty"`
	Criterion bool           `json:"criterion,omitempty"`
}

type flight struct {
	box
	ActiveForm string    `json:"activeForm,omitempty"`
	Who        string    `json:"who,omitempty"`
	WorkTree   string    `json:"workTree,omitempty"`
	Since      time.Time `json:"since,omitzero"`
}

type difference struct {
	Address  string   `json:"address,omitempty"`
	Message  string   `json:"message"`
	Remedies []remedy `json:"remedies,omitempty"`
}

type item struct {
	box
	Number   int        `json:"number"`
	Heading  string     `json:"heading,omitempty"`
	Line     int        `json:"line,omitempty"`
	Todo     string     `json:"todo,omitempty"`
	Substeps []box      `json:"substeps,omitempty"`
	Blockers []string   `json:"blockers,omitempty"`
	Who      string     `json:"who,omitempty"`
	Claim    view.Claim `json:"claim,omitzero"`
	InFlight bool       `json:"inFlight,omitempty"`
	Differs  bool       `json:"differs,omitempty"`
	Details  string     `json:"details,omitempty"`
	Notes    string     `json:"notes,omitempty"`

	activeForm string
}

func keyOf(s *view.Source) string { return string(s.List.Kind) + ":" + s.List.ID }

func nameOf(s *view.Source) string { return cmp.Or(s.Name, s.List.ID) }

// newSource copies what it needs, since the watch goes on to change from.
func newSource(from *view.Source, hasTodos bool) *source {
	s := &source{from: from, summary: summary{
		Key: keyOf(from), Kind: from.List.Kind, ID: from.List.ID, Name: nameOf(from), Agent: from.Agent, At: knownTime(from.UsedAt), IsStale: from.IsStale,
	}}
	s.Done, s.Total = from.List.Progress()
	if s.Kind != provider.Plan && hasTodos {
		s.Forget = "todosync forget " + text.ShellArgument(s.ID)
	}
	blockers, lacking := progress.Blockers(from.List.Items), 0
	for i := range from.List.Items {
		if step := &from.List.Items[i]; step.State != provider.Dropped {
			s.addItem(i, blockers(step))
			if todo := from.Todos[i]; todo.ID == "" && !todo.Closed && progress.IsOpen(step) {
				lacking++
			}
		}
	}
	if hasTodos && lacking > 0 && from.Plan != nil && !from.Forgotten {
		s.Differences = append(s.Differences, difference{
			Message:  lackMessage(lacking),
			Remedies: []remedy{{When: "to mirror the plan", Command: address.Of(from.Plan).Command("mirror")}},
		})
	}
	isFree := func(i int) bool { return len(from.InFlight(i)) == 0 && from.IsFree(i, "") }
	if next := progress.Next(from.List.Items, isFree); next >= 0 {
		s.Next = new(s.plain(boxOf(progress.Work(&from.List.Items[next]))))
	}
	s.IsFinished = len(s.InFlight) == 0 && len(from.List.Items) > 0 && progress.IsFinished(from.List.Items)
	encoded, _ := json.Marshal(s.items) // only strings, numbers and known times
	s.Revision = memory.Digest(string(encoded))
	return s
}

func lackMessage(steps int) string {
	if steps == 1 {
		return "1 open step has no todo"
	}
	return fmt.Sprintf("%d open steps have no todo", steps)
}

func boxOf(b *provider.Item) box {
	return box{cmp.Or(b.Address, strconv.Itoa(b.Number)), text.Line(b.Text), cmp.Or(b.State, provider.Open), b.Depth, b.Optional, b.Criterion}
}

// plain returns a box with a short text that is not Markdown. Only a plan's ever is: a task's subject is plain text.
func (s *source) plain(b box) box {
	if s.Kind == provider.Plan {
		b.Text = html.UnescapeString(text.WithoutMarkdown(withoutAddress(b.Text, b.Address)))
	}
	b.Text = text.Shorten(text.Line(b.Text), 300)
	return b
}

func (s *source) addItem(index int, blockers []int) {
	step, todo := &s.from.List.Items[index], &s.from.Todos[index]
	out := item{
		box: boxOf(step), Number: step.Number, Heading: text.Line(step.Heading), Line: s.from.Line(step.Number), Todo: todo.ID,
		Who: cmp.Or(todo.Assignee, step.Owner), Claim: s.from.Claims[step.Number], Details: view.Details(step),
		activeForm: step.ActiveForm,
	}
	out.Claim.Since = knownTime(out.Claim.Since)
	notes := []string{step.Note, todo.Notes}
	s.addDifference(&out, step, *todo, "its todo")
	for _, other := range s.from.Secondaries {
		theirs := other.TodoIn(index)
		out.Who, notes = cmp.Or(out.Who, theirs.Assignee), append(notes, theirs.Notes)
		if theirs.Closed { // an agent that starts a task of its own list is only at work
			s.addDifference(&out, step, theirs, "its todo in "+other.Name)
		}
	}
	out.Who, out.Notes = text.Line(out.Who), strings.Trim(strings.Join(notes, "\n\n"), "\n")
	for i := range step.Substeps {
		if sub := &step.Substeps[i]; sub.State != provider.Dropped {
			out.Substeps = append(out.Substeps, boxOf(sub))
		}
	}
	for _, number := range blockers {
		if progress.IsOpen(step) {
			out.Blockers = append(out.Blockers, s.addressOf(number))
		}
	}
	for _, b := range s.from.InFlight(index) {
		since := cmp.Or(out.Claim.Since, knownTime(s.from.ActiveSince[b.Text]))
		s.InFlight = append(s.InFlight, flight{s.plain(boxOf(b)), text.Line(b.ActiveForm), out.Who, out.Claim.WorkTree, since})
		out.InFlight = true
		if since.After(s.At) {
			s.At = since
		}
	}
	s.items = append(s.items, out)
}

func (s *source) addressOf(number int) string {
	if s.from.Plan != nil && s.from.Plan.Box(number) != nil {
		return s.from.Plan.Box(number).Address
	}
	return strconv.Itoa(number)
}

func (s *source) addDifference(out *item, step *provider.Item, todo provider.Todo, whose string) {
	if !todo.Diverged {
		return
	}
	d := difference{Address: out.Address, Message: fmt.Sprintf("“%s” is %s, and %s says “%s”", text.Shorten(s.plain(boxOf(step)).Text, 80), out.State, whose, text.Line(todo.Status))}
	if s.from.Plan != nil {
		d.Remedies = []remedy{
			{When: "if it is finished", Command: address.Command("done", s.Name, s.from.Lead(step.Number))},
			{When: "if it is not", Command: address.Command("reopen", s.Name, s.from.Lead(step.Number))},
		}
	}
	out.Differs, s.Differences = true, append(s.Differences, d)
}

type renderedSource struct {
	Revision string `json:"revision"`
	Items    []item `json:"items"`
}

// rendered returns the items with HTML in place of their Markdown.
func (s *source) rendered(m *markdown) renderedSource {
	items := append([]item{}, s.items...)
	for i := range items {
		it := &items[i]
		if s.Kind == provider.Plan {
			it.Text = m.inline(withoutAddress(it.Text, it.Address))
		} else {
			it.Text = html.EscapeString(it.Text)
		}
		it.Heading = m.inline(it.Heading)
		it.Details, it.Notes, it.Substeps = m.block(it.Details), m.block(it.Notes), slices.Clone(it.Substeps)
		for j := range it.Substeps {
			it.Substeps[j].Text = m.inline(withoutAddress(it.Substeps[j].Text, it.Substeps[j].Address))
		}
	}
	return renderedSource{s.Revision, items}
}

// withoutAddress cuts a label that only repeats the address, which the page shows in a column of its own.
func withoutAddress(words, own string) string {
	if first, rest, _ := strings.Cut(words, " "); rest != "" && strings.Trim(first, "*_.:)[]") == strings.TrimSuffix(own, ".") && strings.Count(first, "*")%4 == 0 {
		return rest
	}
	return words
}

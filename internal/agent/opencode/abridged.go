package opencode

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
)

// An Abridged is an export with only what bears on lists and plans. OpenCode keeps
// sessions in a database, so this stands in for a transcript, and lets the plugin
// send only the newest messages.
type Abridged struct {
	Info sessionInfo `json:"info"`
	// Through is the id of the newest message that can no longer change. The
	// first Settled of Messages were made from the messages up to it.
	Through string `json:"through"`
	Settled int    `json:"settled"`
	// Lists holds a digest for each list that this session wrote. Inherited is the digest of the
	// newest list that a fork copied, and ForkedFrom is the file of the session that wrote it.
	Lists      []string `json:"lists,omitempty"`
	Inherited  string   `json:"inherited,omitempty"`
	ForkedFrom string   `json:"forkedFrom,omitempty"`

	Messages []message `json:"messages"`
}

type message struct {
	Info struct {
		ID      string `json:"id"`
		Role    string `json:"role"`
		Summary bool   `json:"summary,omitempty"`
		Time    struct {
			Created int64 `json:"created"`
		} `json:"time"`
	} `json:"info"`
	Parts        []part `json:"parts"`
	ApprovedPlan string `json:"approvedPlan,omitempty"`
}

type part struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Tool  string `json:"tool,omitempty"`
	State struct {
		Status string          `json:"status"`
		Input  json.RawMessage `json:"input"`
	} `json:"state,omitzero"`
}

func (m message) isList() bool { return len(m.Parts) > 0 && m.Parts[0].Tool == todoWrite }

// widening is the factor by which the plugin is asked for more messages.
const widening = 8

// Update adds a payload's messages. If they do not reach back to the message Through, it
// changes nothing, and wanted is the limit with which the plugin must send them again.
// isAfresh is set for a new session, and if Update had to start over, as it does after an undo.
func (a *Abridged) Update(ctx context.Context, in Payload) (wanted int, isAfresh bool) {
	all := make([]gjson.Result, len(in.Messages))
	for i, raw := range in.Messages {
		all[i] = gjson.ParseBytes(raw)
	}
	known := slices.IndexFunc(all, func(m gjson.Result) bool { return a.Through != "" && m.Get("info.id").Str == a.Through })
	if known < 0 || a.Settled < 0 || a.Settled > len(a.Messages) {
		if in.Limit > 0 && len(all) >= in.Limit {
			return in.Limit * widening, false
		}
		isAfresh = a.Through != "" || a.Info.ID == ""
		*a, known = Abridged{}, -1
	}
	a.Info = in.Session
	a.Messages = append([]message{}, a.Messages[:a.Settled]...)

	settled, running := progressOf(all)
	settled = max(settled, known+1)
	for _, m := range all[known+1 : settled] {
		a.add(ctx, in, m, false)
		a.Through = m.Get("info.id").Str
	}
	a.dropOlderLists()
	a.Settled = len(a.Messages)
	for i := settled; i < len(all); i++ {
		a.add(ctx, in, all[i], i == running)
	}
	return 0, isAfresh
}

// progressOf returns how many messages can no longer change, and the index of the one
// that the model is still writing, or -1. A prompt is stored part by part, so it is whole
// only once it has a reply. An earlier reply that was never completed is left from a crash.
func progressOf(all []gjson.Result) (settled, running int) {
	for i, m := range slices.Backward(all) {
		switch {
		case m.Get("info.role").Str != "assistant":
		case m.Get("info.time.completed").Exists():
			return i + 1, -1
		default:
			return i, i
		}
	}
	return 0, -1
}

func (a *Abridged) dropOlderLists() {
	for i, m := range slices.Backward(a.Messages) {
		if m.isList() {
			a.Messages = append(slices.DeleteFunc(a.Messages[:i:i], message.isList), a.Messages[i:]...)
			return
		}
	}
}

// add appends what matters of a message. A prompt is always kept, since it begins a turn, but
// its text only if that names a Markdown file. The model's text is kept only if it holds a marker.
func (a *Abridged) add(ctx context.Context, in Payload, whole gjson.Result, isRunning bool) {
	info, parts := whole.Get("info"), whole.Get("parts")
	m := message{Parts: []part{}}
	m.Info.ID, m.Info.Role = info.Get("id").Str, info.Get("role").Str
	m.Info.Time.Created = info.Get("time.created").Int()
	switch prompt, isPrompt := userWords(parts); {
	case m.Info.Role == "user" && isPrompt:
		if len(transcript.MentionedPaths(prompt)) == 0 {
			prompt = ""
		}
		m.Parts = []part{{Type: "text", Text: prompt}}
	case m.Info.Role == "user":
		m.ApprovedPlan = approvedPlan(ctx, in.Worktree, parts)
	case isSummary(info):
		m.Info.Summary = !isRunning && !info.Get("error").Exists()
	default:
		// The markers of a running message wait: the rest of it may say that the step is not done.
		if said := transcript.TextOf(parts); !isRunning && len(marker.Find(said)) > 0 {
			a.Messages = append(a.Messages, message{Info: m.Info, Parts: []part{{Type: "text", Text: said}}})
		}
		m.Parts = a.newestList(in, m.Info.Time.Created, parts, isRunning)
	}
	if len(m.Parts) > 0 || m.Info.Summary || m.ApprovedPlan != "" {
		a.Messages = append(a.Messages, m)
	}
}

// newestList returns the last list that a message wrote. A list that a fork has only
// copied is left out: it has todos already, and OpenCode starts a fork with no list.
func (a *Abridged) newestList(in Payload, created int64, parts gjson.Result, isRunning bool) []part {
	list, call := part{Type: "tool", Tool: todoWrite}, ""
	list.State.Status = completed
	for p := range transcript.Elements(parts) {
		if p.Get("tool").Str == todoWrite && p.Get("state.status").Str == completed && p.Get("state.input").IsObject() {
			list.State.Input, call = json.RawMessage(p.Get("state.input").Raw), p.Get("callID").Str
		}
	}
	// OpenCode stores a call's result only once the plugin has answered.
	if isRunning && in.Call.Tool == todoWrite && !in.isCallStored() {
		list.State.Input, call = in.Call.Args, in.Call.ID
	}
	switch name := transcript.Digest(created, call); {
	case list.State.Input == nil:
		return nil
	case created < a.Info.Time.Created:
		a.Inherited = name
		return nil
	case !slices.Contains(a.Lists, name):
		a.Lists = append(a.Lists, name)
	}
	return []part{list}
}

// isCallStored reports whether the messages already hold the result of the payload's call. The
// plugin is then so late that newer calls may have followed. Some model providers use a call's
// id again, so only the newest call with that id counts.
func (in Payload) isCallStored() (isStored bool) {
	for _, m := range in.Messages {
		for p := range transcript.Elements(gjson.GetBytes(m, "parts")) {
			if p.Get("callID").Str == in.Call.ID {
				isStored = p.Get("state.status").Str == completed
			}
		}
	}
	return isStored
}

const maxPlanSize = 16 << 20

// approvedPlan returns the text of the plan that a message says was approved, or "".
// The message that OpenCode sends in the user's name is the only record of the plan's path.
func approvedPlan(ctx context.Context, worktree string, parts gjson.Result) string {
	rest, hasLead := strings.CutPrefix(parts.Get("0.text").Str, "The plan at ")
	path, _, isApproval := strings.Cut(rest, ".md has been approved")
	if !hasLead || !isApproval || filepath.Base(filepath.Dir(path)) != "plans" {
		return ""
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(worktree, path)
	}
	// A plan can be approved without having been written.
	data, _ := disk.From(ctx).Read(path+".md", maxPlanSize)
	file, _ := text.Decode(data)
	return file.Text
}

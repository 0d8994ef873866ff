package app

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A Moment is the point of a session at which a call comes.
type Moment string

// The moments.
const (
	AtStart   Moment = "start" // also a resume, or the first read of a watch
	AtPrompt  Moment = "prompt"
	AtTool    Moment = "tool"
	AtTurnEnd Moment = "end"
)

// A SessionEvent is what a call knows of an agent's session.
type SessionEvent struct {
	// Read is from [App.ReadSession] with Path and Options, or from a stream.
	Read    *transcript.Session `json:"-"`
	Path    string
	Options transcript.Options
	Moment  Moment
	// Prompt is the user's prompt, which the transcript may not hold yet.
	// EarlierPrompts led to the turn that ends, where there is no transcript.
	Prompt, EarlierPrompts string
	IsSubagent             bool
	// Completions are those of a sub-agent's call, which no transcript of the session holds.
	Completions []transcript.Completion
	// Heard holds the keys of the markers that the caller has passed on before.
	Heard []string
	// CanTell is set if the answer to this call reaches the model.
	CanTell  bool
	Briefing BriefingRule
	// StartCause is why the session starts, where the agent says so.
	StartCause string

	// SaveApproved saves a copy of an approved plan that has no file in the project.
	SaveApproved bool
	// Assign assigns the new todos of an approved plan to the session.
	Assign bool
	// IsDrafting holds plans and markers back while a plan is written for approval.
	IsDrafting bool
	// List is the task list that todosync keeps for the session, and FormerList
	// the one that it was copied from.
	List, FormerList string
	// CarryFork gives a new fork the todos of the session that it left.
	CarryFork bool

	// Home is the work tree in which a session began, if it has entered this one
	// since. ListIsAtHome is set if its list is mirrored there.
	Home         string
	ListIsAtHome bool
}

// A speech holds the markers, the named plans and the approval that one call has from a session.
type speech struct {
	ID          string    `json:"id"`
	Transcript  string    `json:"transcript,omitempty"`
	Moment      Moment    `json:"moment"`
	Turn        int       `json:"turn,omitempty"`
	Compactions int       `json:"compactions,omitempty"`
	Began       time.Time `json:"began,omitzero"`
	Latest      time.Time `json:"latest,omitzero"`
	IsSubagent  bool      `json:"isSubagent,omitempty"`
	IsFork      bool      `json:"isFork,omitempty"`
	// The mentions' paths are plan ids. PromptMentions come after the markers.
	Mentions       []transcript.Mention `json:"mentions,omitempty"`
	PromptMentions []transcript.Mention `json:"promptMentions,omitempty"`
	Markers        []transcript.Marker  `json:"markers,omitempty"`

	Approval *transcript.Approval `json:"approval,omitempty"`
	// ApprovedFile is the id of the plan that Approval names, if it is in the project.
	ApprovedFile string `json:"approvedFile,omitempty"`
	JustApproved bool   `json:"justApproved,omitempty"`
	SaveApproved bool   `json:"saveApproved,omitempty"`
	Assign       bool   `json:"assign,omitempty"`
	Home         string `json:"home,omitempty"`
}

func (s *speech) hasNews() bool { return len(s.Markers) > 0 && s.Moment != AtTool }

func keysOf(m transcript.Marker) []string {
	if m.CopyKey == "" {
		return []string{journal.Key(m.Key, m.Marker)}
	}
	return []string{journal.Key(m.Key, m.Marker), journal.Key(m.CopyKey, m.Marker)}
}

func (r *run) speechOf(ev SessionEvent, isAsked bool) *speech {
	session := ev.Read
	s := &speech{
		ID: session.ID, Transcript: ev.Path, Moment: ev.Moment, Turn: session.Turn, Compactions: session.Compactions, Began: session.Began, Latest: session.Latest,
		IsSubagent: ev.IsSubagent || session.IsSubagent, IsFork: session.ParentPath != "", Markers: session.Markers,
		SaveApproved: ev.SaveApproved, Assign: ev.Assign, JustApproved: session.JustApproved, Home: ev.Home,
	}
	for _, m := range session.Mentions {
		s.Mentions = append(s.Mentions, transcript.Mention{Path: r.idInSession(session, m.Path), Turn: m.Turn})
	}
	s.Mentions, s.PromptMentions = append(s.Mentions, r.mentionsIn(session, ev.EarlierPrompts)...), r.mentionsIn(session, ev.Prompt)
	if session.Plan != nil && (!s.IsSubagent || !s.IsFork) {
		s.Approval, s.ApprovedFile = new(*session.Plan), r.ApprovedPlanID(session)
		if listsApprovedSteps(session) {
			for _, item := range session.Items {
				s.Approval.Text += "- [ ] " + strings.Join(strings.Fields(item.Text), " ") + "\n"
			}
		}
	}
	if !isAsked {
		s.Markers = r.newMarkers(ev)
	}
	return s
}

func (a *App) mentionsIn(session *transcript.Session, prompt string) (mentions []transcript.Mention) {
	for _, path := range transcript.MentionedPaths(prompt) {
		mentions = append(mentions, transcript.Mention{Path: a.idInSession(session, path), Turn: session.Turn})
	}
	return mentions
}

// listsApprovedSteps reports whether a session's list is the steps of its approved plan.
func listsApprovedSteps(session *transcript.Session) bool {
	return session.Plan != nil && session.Plan.Kind == transcript.ApprovedList && (session.ListTool == "" || session.ListTool == transcript.OwnTool)
}

// newMarkers returns the markers that no call has dealt with or queued, and those that have
// gained a key. For a session that is new here, it adds the handled markers back to the
// newest that was resolved to a plan, since that says what the session was working on.
func (r *run) newMarkers(ev SessionEvent) (markers []transcript.Marker) {
	record, isKnown := sessions.Load(r.state, sessionKey(ev.Read.ID))
	all, queued := ev.Read.Markers, r.queuedKeys()
	if !isKnown {
		all = append(r.version1HeldMarkers(ev.Read), all...)
	}
	if home := r.runAt(ev.Home); home != nil {
		all = slices.DeleteFunc(slices.Clone(all), func(m transcript.Marker) bool {
			_, isHandled := home.journal.Handled(keysOf(m)...)
			return isHandled
		})
	}
	// Format version 1 applied only the newest marker for a step, which then stands for the older.
	spent, hasResolved := map[string]bool{}, isKnown
	for _, m := range slices.Backward(all) {
		keys := keysOf(m)
		plan, handled := r.journal.Handled(keys...)
		switch {
		case handled && (!hasResolved && m.NoReport == "" || !r.journal.HasAll(keys) && !queued[keys[0]]):
			markers, hasResolved = append(markers, m), hasResolved || plan != ""
		case !handled && !spent[m.Spelling()] && !queued[keys[0]] && !slices.Contains(ev.Heard, m.Key) && m.Turn >= record.FirstTurn:
			markers = append(markers, m)
		}
		if _, wasApplied := r.journal.Handled(journal.Key(m.Key, marker.Marker{Text: m.Text, Plan: m.Plan, Addresses: m.Addresses})); wasApplied {
			spent[m.Spelling()] = true
		}
	}
	slices.Reverse(markers)
	return markers
}

// version1HeldMarkers returns the markers that format version 1 had only from a
// hook's payload, and held back while git was at work.
func (r *run) version1HeldMarkers(session *transcript.Session) (markers []transcript.Marker) {
	var held []struct {
		Step          int
		Key, Approval string
		At            time.Time
	}
	_ = json.Unmarshal(r.state.Version1Record("held-1-"+memory.Digest(session.ID)), &held)
	for _, h := range held {
		for _, m := range marker.Find("[DONE:" + strconv.Itoa(h.Step) + "]") {
			isSuperseded := session.Plan != nil && session.Plan.Key != h.Approval
			markers = append(markers, transcript.Marker{Marker: m, Key: h.Key, Turn: session.Turn, At: h.At, Approval: h.Approval, Superseded: isSuperseded})
		}
	}
	return markers
}

// idInSession returns the id of the plan at a path that a session wrote.
func (a *App) idInSession(session *transcript.Session, path string) string {
	base := cmp.Or(session.Cwd, a.Cwd)
	if !filepath.IsAbs(path) {
		if !disk.Exists(filepath.Join(base, path)) && disk.Exists(filepath.Join(a.Root, path)) {
			base = a.Root
		}
		path = filepath.Join(base, path)
	}
	if id := a.PlanID(path); filepath.IsLocal(id) {
		return id
	}
	// The project has moved since, or the transcript was copied into it.
	if rel, err := filepath.Rel(session.Cwd, path); err == nil && !disk.Exists(session.Cwd) {
		return filepath.ToSlash(rel)
	}
	return a.PlanID(path)
}

// ApprovedPlanID returns the id of the project's file that a session approved, or "".
func (a *App) ApprovedPlanID(session *transcript.Session) string {
	approval := session.Plan
	if approval == nil || approval.Kind != transcript.ApprovedFile || strings.TrimSpace(approval.Path) == "" {
		return ""
	}
	return a.idInSession(session, strings.TrimSpace(approval.Path))
}

// mirrorSession mirrors the list in a session's transcript, and the one that todosync keeps for it.
func (r *run) mirrorSession(ev SessionEvent) error {
	session, isBehind, err := r.catchUp(ev)
	if err != nil {
		return err
	}
	r.noteExecuting(session, ev.Path)
	if s := r.listOf(session, ev.Path, &ev, isBehind); s != nil && ev.ListIsAtHome {
		r.tasks = s.List.Items
	} else if s != nil {
		r.tasks = s.List.Items
		req := provider.Request{RenamedFrom: session.ID} // a named list takes over the todos that its sessions had
		if ev.Assign && listsApprovedSteps(session) {
			req.Assign = session.ID
		}
		if ev.CarryFork && session.ParentPath != "" {
			req.RenamedFrom = r.ifUnmirrored(s, r.sessionIDOf(session.ParentPath))
		}
		err = r.sync(s, req)
	}
	if ev.List == "" {
		return err
	}
	s, unreadable := r.loadList(ev.List)
	if unreadable != nil {
		r.snapshot.Warn("", unreadable)
	}
	if s == nil {
		return err
	}
	var req provider.Request
	if ev.CarryFork && ev.FormerList != "" {
		// The fork of a fork may hold a copy that still has the first session's name.
		req.RenamedFrom = r.ifUnmirrored(s, r.sessionIDOf(session.ParentPath), ev.FormerList)
	}
	return cmp.Or(err, r.sync(s, req), r.rememberTranscript(ev.List, ev.Path))
}

// ifUnmirrored returns the first of formers that is mirrored, for a source that is not yet. Else it returns "".
func (r *run) ifUnmirrored(s *view.Source, formers ...string) string {
	if known, err := r.isMirrored(s.List.Kind, s.List.ID); known || err != nil {
		return "" // the sync reports the failure
	}
	for _, id := range formers {
		if known, _ := r.isMirrored(s.List.Kind, id); known {
			return id
		}
	}
	return ""
}

// listOf returns nil for a session that holds no list, which is not an empty list,
// and for a transcript that is behind. ev is nil for a command.
func (r *run) listOf(session *transcript.Session, path string, ev *SessionEvent, isBehind bool) *view.Source {
	if ev != nil && ev.Options.SessionID == "" {
		ev = nil // it is a watch's
	}
	if s, isShared := r.sharedListOf(session, path, ev); isShared {
		return s
	}
	r.snapshot.Warnings = append(r.snapshot.Warnings, session.Warnings...)
	if !session.HasList || isBehind {
		return nil
	}
	return &view.Source{List: provider.List{Kind: provider.Session, ID: session.ID, Items: r.withoutMirroredSteps(session, r.sessionsTaskList())}, Path: path}
}

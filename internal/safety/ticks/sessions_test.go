package ticks

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/testkit"
)

type object = map[string]any

// A session is one of Claude Code's, in one work tree.
type session struct {
	id, transcript string
	tree           *tree
	records        []string
	// onlyStops is set if Stop is its only hook, as the earlier release installed it.
	onlyStops bool
	// wasToldPath is set once a prompt has named a plan.
	wasToldPath bool
	// hasTicked outlasts a loss of state, after which todosync may or may not know the plan of that tick.
	hasTicked bool
	knowledge
}

// knowledge is what a session and todosync both know, and a loss of state takes away.
type knowledge struct {
	isSeen bool
	// own is the plan that the session last ticked, else the plan in use that was
	// current when it was first seen. currentThen was current at that time.
	own, currentThen *plan
	// named holds the paths by which prompts have named plans since.
	named map[*plan]string
	// read holds the versions that the session remembers, and briefed the plans whose addresses it was given.
	read    versions
	briefed map[*plan]bool
}

func newKnowledge() knowledge {
	return knowledge{named: map[*plan]string{}, read: versions{}, briefed: map[*plan]bool{}}
}

func (h *history) sessionIn(tr *tree) *session {
	here := filter(h.sessions, func(s *session) bool { return s.tree == tr })
	if len(here) > 0 && !h.oneIn(2+2*len(here)) {
		return pick(h, here)
	}
	s := &session{id: fmt.Sprintf("session-%d", h.nextSerial()), tree: tr, onlyStops: h.oneIn(3), knowledge: newKnowledge()}
	s.transcript = filepath.Join(h.project.Home, s.id+".jsonl")
	testkit.Write(h.t, s.transcript, "")
	h.sessions = append(h.sessions, s)
	return s
}

// canMean reports whether a marker of the session that names no plan can mean p.
func (s *session) canMean(p *plan, now standing) bool {
	switch {
	case p == s.own, s.named[p] == s.tree.files[p].path:
		return true
	case p != now.current:
		return false
	case s.own == nil:
		return p != s.currentThen || !s.wasToldPath
	}
	return p != s.currentThen || len(s.tree.files[s.own].openLines()) == 0
}

// takeTurn plays a prompt, the session's work, and its answer.
func (h *history) takeTurn(tr *tree) {
	s, text := h.sessionIn(tr), "Carry on."
	var named *plan
	if h.oneIn(5) {
		named = pick(h, h.plans)
		text = "Now work on " + tr.files[named].path + ", please."
	}
	h.prompt(s, text)
	now, f := h.standingIn(tr), h.drawFault()
	if named != nil {
		s.named[named], s.wasToldPath = tr.files[named].path, true
	}
	if f == crash && !s.isSeen {
		f = noFault // a session is first seen by a call that got far enough to see it
	}
	s.see(now)

	p := pick(h, filter(h.plans, func(p *plan) bool { return s.canMean(p, now) }))
	if p == nil || h.oneIn(8) {
		p = pick(h, h.plans)
	}
	// Until its delayed markers are dealt with, a session cannot know which plan it last ticked.
	isBehind := slices.ContainsFunc(tr.unsettled, func(d *delivery) bool { return d.session == s })
	w := wording{needsName: !s.canMean(p, now) || isBehind || f == crash && p != s.own, needsLabel: s.briefed[p]}
	if seen := s.read[p]; seen != nil && seen.path != tr.files[p].path && !now.inUse[p] {
		delete(s.read, p) // only a plan in use is followed when it moves
	}
	if !s.onlyStops && !w.needsName && (s.read[p] == nil || h.oneIn(3)) {
		s.read[p] = tr.files[p] // as the prompt's hook saw it
	}
	if h.oneIn(6) {
		h.edit(tr, p)
	}
	seen := s.read[p]
	if f != crash && (seen == nil || h.oneIn(3)) {
		seen = tr.files[p] // as the Stop hook will see it
	}
	h.stop(s, h.answer(s, seen, w, now, f), f)
	if f == noFault && (now.inUse[p] || !w.needsName) {
		s.read[p] = seen
	}
}

func (s *session) see(now standing) {
	if s.isSeen {
		return
	}
	s.isSeen, s.currentThen = true, now.current
	if now.inUse[now.current] && !s.hasTicked {
		s.own = now.current
	}
}

// answer writes markers for one or two steps of a version, which may be nil.
func (h *history) answer(s *session, seen *version, w wording, now standing, f fault) string {
	sentences := []string{"That is all for now."}
	if seen == nil {
		return sentences[0]
	}
	open := filter(seen.openLines(), func(l line) bool { return !s.tree.files[seen.plan].isDone(l.step) || h.oneIn(4) })
	for _, i := range h.random.Perm(len(open))[:min(len(open), 1+h.random.IntN(5)/4)] {
		r := h.newReport(s.tree, seen, open[i].step, w)
		r.session, r.current = s, now.current
		// The journal could not tell two unsettled markers of one spelling apart.
		if !slices.ContainsFunc(s.tree.unsettled, func(d *delivery) bool { return d.session == s && spelling(d.marker) == spelling(r.marker) }) {
			h.deliver(s.tree, r).isDelayed = f != noFault
			h.tell("%s: %s writes %s", s.tree.name, s.id, r)
			sentences = append(sentences, r.sentence)
		}
	}
	return strings.Join(sentences, "\n\n")
}

func spelling(marker string) string { return strings.ToLower(strings.ReplaceAll(marker, " ", "")) }

func (h *history) prompt(s *session, text string) {
	h.tell("%s: %s (only Stop: %t) is asked %q on %s", s.tree.name, s.id, s.onlyStops, text, s.tree.branch.name)
	if !s.onlyStops {
		s.see(h.standingIn(s.tree))
		told := h.callHook(s, "UserPromptSubmit", object{"prompt": text})
		h.check(s.tree)
		// A session that is briefed on a plan goes by the briefing.
		for p, v := range s.tree.files {
			if strings.Contains(told, v.path) {
				delete(s.read, p)
				s.briefed[p] = true
			}
		}
	}
	h.record(s, "user", text)
}

func (h *history) stop(s *session, text string, f fault) {
	// Claude Code may call the hook before it has written the answer to the transcript.
	isLate, content := h.oneIn(3), []object{{"type": "text", "text": text}}
	if !isLate {
		h.record(s, "assistant", content)
	}
	if f == noFault {
		h.callHook(s, "Stop", object{"last_assistant_message": text})
	} else {
		h.failStop(s, text, f)
	}
	if isLate {
		h.record(s, "assistant", content)
	}
}

func (h *history) record(s *session, role string, content any) {
	id := func(n int) string { return fmt.Sprintf("%s-%d", s.id, n) }
	n := len(s.records)
	record := object{
		"type": role, "sessionId": s.id, "uuid": id(n), "parentUuid": nil, "cwd": s.tree.dir, "timestamp": time.Now().UTC(),
		"message": object{"id": "msg-" + id(n), "role": role, "content": content},
	}
	if n > 0 {
		record["parentUuid"] = id(n - 1)
	}
	data, err := json.Marshal(record)
	h.must(err)
	s.records = append(s.records, string(data)+"\n")
	testkit.Write(h.t, s.transcript, strings.Join(s.records, ""))
}

// callHook returns what the hook tells the session.
func (h *history) callHook(s *session, event string, fields object) string {
	payload := object{"hook_event_name": event, "session_id": s.id, "transcript_path": s.transcript, "cwd": s.tree.dir}
	maps.Copy(payload, fields)
	data, err := json.Marshal(payload)
	h.must(err)
	cmd := h.project.Command("todosync", "hook", "claude")
	cmd.Dir, cmd.Stdin = s.tree.dir, strings.NewReader(string(data))
	out, err := cmd.Output()
	h.must(err)
	var reply struct {
		SystemMessage      string
		HookSpecificOutput struct{ AdditionalContext string }
	}
	h.must(json.Unmarshal(out, &reply))
	if reply.SystemMessage != "" {
		h.tell("    > %s", strings.ReplaceAll(reply.SystemMessage, "\n", " "))
	}
	return reply.HookSpecificOutput.AdditionalContext
}

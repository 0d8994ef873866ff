package codex

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/transcript"
)

// Codex records no approval. Its client answers a proposed plan with a prompt: a fixed
// one, or with "clear context" one in a new thread that points to a copy of the plan.
const (
	proposedPlan                  = "proposed_plan"
	implementPrompt               = "Implement the plan"
	attachedBefore, attachedAfter = "Read the approved plan at ", " and implement it."
)

// cutProposal splits a message at the tags, each on a line of its own, that enclose a proposed plan.
func cutProposal(text string) (plan, rest string, found bool) {
	var inside, outside strings.Builder
	isInside := false
	for line := range strings.Lines(text) {
		switch tag := strings.TrimSpace(line); {
		case tag == "<"+proposedPlan+">" && !isInside:
			isInside, found = true, true
			inside.Reset()
		case tag == "</"+proposedPlan+">" && isInside:
			isInside = false
		case isInside:
			inside.WriteString(line)
		default:
			outside.WriteString(line)
		}
	}
	return strings.ToValidUTF8(inside.String(), "\uFFFD"), outside.String(), found
}

// readAnswer records the markers of the model's message. A marker inside a proposed plan only
// says what is to be written later, so it is counted and not recorded.
func (r *reader) readAnswer(s *transcript.State, e transcript.Entry, content gjson.Result) {
	m := transcript.Message{Markers: transcript.MarkersIn(content), Rewound: s.Rewound, IsCopy: isCompactionOutput(e)}
	if !m.IsCopy && strings.Contains(content.Raw, proposedPlan) {
		if plan, rest, found := cutProposal(transcript.TextOf(content)); found {
			said := marker.Find(rest)
			onlyProposed := slices.DeleteFunc(m.Markers, func(found marker.Marker) bool {
				return slices.ContainsFunc(said, func(own marker.Marker) bool { return own.Spelling() == found.Spelling() })
			})
			s.MarkCounted(transcript.Message{Markers: onlyProposed, IsCopy: true})
			r.Proposal, m.Markers = plan, said
		}
	}
	if len(m.Markers) > 0 {
		m.At = e.Time()
		s.MarkCounted(m)
	}
}

// attachedPlan returns the file that a prompt approves, or "".
func attachedPlan(prompt string) string {
	path, hasStart := strings.CutPrefix(strings.TrimSpace(prompt), attachedBefore)
	path, hasEnd := strings.CutSuffix(path, attachedAfter)
	if !hasStart || !hasEnd || !filepath.IsAbs(path) || filepath.Base(path) != "approved-plan.md" {
		return ""
	}
	return strings.Clone(strings.ToValidUTF8(path, "\uFFFD"))
}

// answerProposal reports whether a prompt approves a plan. A proposal stands until a prompt outside plan mode.
func (r *reader) answerProposal(s *transcript.State, prompt string) (approves bool) {
	if r.IsPlanning || s.IsSubagent {
		return false
	}
	approval := transcript.Approval{Kind: transcript.ApprovedText, File: attachedPlan(prompt), Executing: true}
	if strings.EqualFold(strings.TrimSuffix(strings.TrimSpace(prompt), "."), implementPrompt) {
		approval.Text = r.Proposal
	}
	r.Proposal = ""
	if approval.File == "" && strings.TrimSpace(approval.Text) == "" {
		return false
	}
	approval.Key = transcript.Digest(s.Rewound, s.Turn(), approval.File, approval.Text)
	s.Approve(approval)
	return true
}

// ReadPrompt replays a prompt that a hook reports before the rollout holds it.
func (r *reader) ReadPrompt(s *transcript.State, prompt string) {
	if isInRollout := r.Unpaired != "" && r.HasApproved; !isInRollout {
		s.JustApproved = r.answerProposal(s, withoutEditorContext(prompt))
	}
}

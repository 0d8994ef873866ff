package plan

import (
	"strings"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

const (
	strikeMark     = "~~"
	maxStrikeMarks = 1000 // in one step; this bounds the memory
)

// readStrike cancels an unticked step whose text is wholly struck through.
func (s *Step) readStrike() {
	marks, reason := findStrike(s.Text)
	if marks == nil || s.State == provider.Done {
		return
	}
	var plain strings.Builder
	from := 0
	for _, m := range marks {
		plain.WriteString(s.Text[from:m.start])
		from = m.end
	}
	s.Text, s.Alias = text.Trim(plain.String()+s.Text[from:]), ""
	s.State, s.Struck, s.Note = provider.Dropped, true, reason
}

// findStrike returns what to delete from a text that is wholly struck through,
// but for its label and a reason in parentheses. For another text it returns nil.
func findStrike(s string) (marks []span, reason string) {
	first, last := strings.Index(s, strikeMark), strings.LastIndex(s, strikeMark)
	if first < 0 || last <= first+len(strikeMark) || strings.Count(s, strikeMark) > maxStrikeMarks {
		return nil, ""
	}
	s = blanksAsSpaces(s)
	// Only a label may stand before the strike. CutLabel needs a text after the label, which "x" stands for.
	_, rest := match.CutLabel(strings.Join(strings.Fields(s[:first]+"x"), " "))
	if strings.Trim(rest, "*_ ") != "x" {
		return nil, ""
	}
	after := strings.TrimLeft(s[last+len(strikeMark):], "*_.")
	reason, isReason := cutReason(after)
	pieces := strings.Split(s[first+len(strikeMark):last], strikeMark)
	if !isReason || text.Trim(strings.Join(pieces, "")) == "" {
		return nil, ""
	}
	marks = []span{{first, first + len(strikeMark)}}
	// An inner mark after a blank or a backtick opens a strike of its own, or is code.
	if head := pieces[0]; head != "" && !strings.HasSuffix(head, " ") && strings.Count(head, "`")%2 == 0 {
		at := marks[0].end
		for i, piece := range pieces[:len(pieces)-1] {
			if i%2 == 1 && text.Trim(piece) != "" {
				return nil, "" // these words stand between two strikes
			}
			at += len(piece) + len(strikeMark)
			marks = append(marks, span{at - len(strikeMark), at})
		}
	}
	return append(marks, span{last, last + len(strikeMark)}, span{len(s) - len(after), len(s)}), reason
}

// blanksAsSpaces turns each byte of white space into a space. It keeps every offset, so that
// findStrike works on the file's own text as it does on a step's cleaned text.
func blanksAsSpaces(s string) string {
	out := []byte(s)
	for i, r := range s {
		if text.IsSpace(r) {
			copy(out[i:], "   "[:utf8.RuneLen(r)])
		}
	}
	return string(out)
}

// cutReason accepts nothing, or one pair of parentheses and what they hold.
func cutReason(s string) (reason string, ok bool) {
	s = strings.NewReplacer("（", "(", "）", ")").Replace(strings.TrimFunc(s, func(r rune) bool { return text.IsSpace(r) || strings.ContainsRune("*_.", r) }))
	if s == "" {
		return "", true
	}
	reason, opens := strings.CutPrefix(s, "(")
	reason, closes := strings.CutSuffix(reason, ")")
	return text.Trim(reason), opens && closes && isBalanced(reason)
}

func isBalanced(s string) bool {
	depth := 0
	for _, r := range s {
		switch r {
		case '(', '（':
			depth++
		case ')', '）':
			if depth--; depth < 0 {
				return false
			}
		}
	}
	return depth == 0
}

// strike returns the edits that strike a step through and add a reason.
func (s *Step) strike(reason string) []text.Edit {
	// The reason must not end the strike or the parentheses, nor open a comment.
	reason = strings.NewReplacer(`\~`, `\~`, "~", `\~`, "<!--", `<\!--`).Replace(text.Trim(text.Line(reason)))
	if !isBalanced(reason) {
		reason = strings.NewReplacer("(", "[", ")", "]", "（", "[", "）", "]").Replace(reason)
	}
	closing := strikeMark
	if reason != "" {
		closing += " (" + reason + ")"
	}
	return []text.Edit{{Start: s.textSpan.start, End: s.textSpan.start, New: strikeMark}, {Start: s.textSpan.end, End: s.textSpan.end, New: closing}}
}

// unstrike returns the edits that restore a struck step.
func (s *Step) unstrike(doc string) (edits []text.Edit) {
	marks, _ := findStrike(doc[s.textSpan.start:s.textSpan.end])
	for _, m := range marks {
		edits = append(edits, text.Edit{Start: s.textSpan.start + m.start, End: s.textSpan.start + m.end})
	}
	return edits
}

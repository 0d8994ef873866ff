package outline

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A role is what a title says about the text under it. If the words of a title
// have different roles, the one that is later in this list wins, but see combine.
type role uint8

const (
	roleUnknown    role = iota
	roleFiller          // "proposed", "key": says nothing, but may be part of a section's name
	roleSummary         // "Overview"
	roleDesign          // "Design", "Rollout": perhaps the work
	roleApproach        // "Approach": likely the work, unless another section is
	roleWork            // "Implementation", "Changes"
	roleFiles           // "Files to change": a list here only repeats the work
	roleSteps           // "Steps", "Order"
	roleBackground      // "Context", "Root cause": not work, though a section inside it may be
	roleChecks          // "Verification": not work, unless it is numbered among the steps
	roleAside           // "Risks", "Options", "Later": nothing inside it is work
)

func (r role) isWork() bool { return r == roleWork || r == roleSteps }

// A name is what the words of a title say.
type name struct {
	role role
	// isPure is true if the title has no other words: "Root cause", but not "Root cause of the crash".
	isPure bool
	// mentionsWork is true if a word such as "plan" is there, whatever the role.
	mentionsWork bool
	// opensAside is true if the first word is one such as "Why", "No" or "Risks".
	opensAside bool
	// isAction is true if the title reads as a thing to do.
	isAction bool
}

// NamesSteps reports whether a heading is a name such as "To-dos" or "Tasks", and nothing more.
func NamesSteps(title string) bool {
	n := readName(title)
	return n.isPure && n.role == roleSteps
}

// maxTitle is how many bytes of a title are read.
const maxTitle = 160

// readName reads a title that has no label. Its first clause decides, or else a
// later one that is a section's name, as in "Backend: steps" and "手順 (Steps)".
func readName(title string) name {
	title = strings.ToLower(trimDecoration(title[:min(len(title), maxTitle)]))
	head, tail := cutClause(withoutCode(title))
	n := readClause(head)
	if n.role == roleUnknown && tail != "" {
		tail, _ = cutClause(tail)
		if later := readClause(tail); later.isPure {
			n = later
			n.isPure = false
		}
	}
	namesSection := n.isPure && n.role >= roleApproach && n.role <= roleSteps // "Fix" alone is no command
	n.isAction = !namesSection && (isCommand(title) || namesFile(title))
	return n
}

func cutClause(s string) (head, tail string) {
	s = strings.Replace(s, " - ", ":", 1)
	if at := strings.IndexAny(s, "(（:：–—"); at >= 0 {
		return s[:at], trimDecoration(s[at:])
	}
	return s, ""
}

func readClause(clause string) name {
	var roles []role
	if strings.HasPrefix(clause, "no ") { // elsewhere it is Portuguese for "in the"
		roles = append(roles, roleAside)
	}
	for word := range strings.FieldsSeq(joinPhrases(clause)) {
		if strings.ContainsAny(strings.TrimRight(word, ".*_"), "._") { // a file or an identifier
			roles = append(roles, roleUnknown)
			continue
		}
		if (word == "and" || word == "&") && combine(roles).role.isWork() { // "Implementation and tests"
			break
		}
		for part := range strings.FieldsFuncSeq(word, isNoLetter) {
			roles = appendRoles(roles, part)
		}
	}
	return combine(roles)
}

func isNoLetter(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }

// combine gives the name of a title whose words have these roles.
func combine(roles []role) name {
	var seen [roleAside + 1]bool
	var n name
	for _, r := range roles {
		seen[r], n.role = true, max(n.role, r)
	}
	n.isPure, n.mentionsWork = !seen[roleUnknown], seen[roleWork] || seen[roleSteps]
	n.opensAside = len(roles) > 0 && roles[0] == roleAside
	switch {
	case n.role == roleFiller:
		n.role = roleUnknown
	case n.role >= roleBackground && roles[0] == roleWork && roles[1] <= roleFiller: // "Changes to the login flow"
		n.role = roleWork
	case n.role.isWork() && (seen[roleSummary] || seen[roleDesign]): // "Summary of changes", "Rollout plan"
		n.role = roleApproach
	case n.role == roleSteps && seen[roleApproach]: // "Migration steps" may follow the work
		n.role = roleWork
	}
	return n
}

// appendRoles adds the role of a word, or of each word in a script that has no spaces.
func appendRoles(roles []role, s string) []role {
	if strings.IndexFunc(s, isUnspaced) < 0 {
		return append(roles, wordRole(s))
	}
	for s != "" {
		r, length := longestPrefix(s, vocabulary().words)
		if length == 0 {
			_, length = utf8.DecodeRuneInString(s)
		}
		roles, s = append(roles, r), s[length:]
	}
	return roles
}

func isUnspaced(r rune) bool {
	return r >= 0x1100 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

func wordRole(word string) role {
	if r, found := vocabulary().words[word]; found {
		return r
	}
	r, _ := longestPrefix(word, vocabulary().stems)
	return r
}

func longestPrefix(s string, words map[string]role) (_ role, length int) {
	for length = min(len(s), 21); length > 2; length-- {
		if r, found := words[s[:length]]; found {
			return r, length
		}
	}
	return roleUnknown, 0
}

// withoutCode puts one word that means nothing in the place of each code span.
func withoutCode(s string) string {
	if !strings.Contains(s, "`") {
		return s
	}
	parts := strings.Split(s, "`")
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "x_x"
	}
	return strings.Join(parts, " ")
}

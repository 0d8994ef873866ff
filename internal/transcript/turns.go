package transcript

import (
	"slices"
	"strings"
	"time"
)

const keptMentions = 32

// A turnLog sums up the user's prompts.
type turnLog struct {
	Count         int       `json:",omitzero"`
	Mentions      []Mention `json:",omitempty"`
	Began, Latest time.Time `json:",omitzero"`
}

func (t *turnLog) noteTime(at time.Time) {
	if at.IsZero() {
		return
	}
	if t.Began.IsZero() {
		t.Began = at
	}
	t.Latest = at
}

// BeginTurn records a prompt that the user wrote, given the paths that it names.
func (s *State) BeginTurn(paths []string, at time.Time) {
	s.Turns.Count++
	s.Turns.noteTime(at)
	s.Mention(paths)
}

// Mention adds to the paths that the newest prompt names.
func (s *State) Mention(paths []string) {
	t := &s.Turns
	for _, path := range paths {
		others := slices.DeleteFunc(t.Mentions, func(old Mention) bool { return old.Path == path })
		t.Mentions = keepLast(append(others, Mention{path, t.Count}), keptMentions)
	}
}

// Turn returns the number of the newest turn.
func (s *State) Turn() int { return s.Turns.Count }

// WithoutElements removes from a user's message what a client has added between
// one of the tags and its closing tag. isPrompt is false if that was all of it.
func WithoutElements(text string, tags ...string) (rest string, isPrompt bool) {
	if !strings.Contains(text, "<") {
		return text, true
	}
	removed := false
	for _, tag := range tags {
		var kept strings.Builder
		for {
			before, after, found := strings.Cut(text, "<"+tag)
			if !found {
				break
			}
			if !strings.HasPrefix(after, ">") && !strings.HasPrefix(after, " ") {
				kept.WriteString(text[:len(text)-len(after)])
				text = after
				continue
			}
			_, following, isClosed := strings.Cut(after, "</"+tag+">")
			if !isClosed && !strings.HasSuffix(after, ellipsis) { // a text that was cut has lost the closing tag
				break
			}
			kept.WriteString(before + "\n")
			text = following
			removed = true
		}
		text = kept.String() + text
	}
	return text, !removed || strings.TrimSpace(text) != ""
}

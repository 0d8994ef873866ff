// Package pi reads and finds the sessions of pi and oh-my-pi, with what their
// extensions for lists and plans record there.
package pi

import "github.com/todosync/todosync/internal/transcript"

// Name is the agent's name, by which users know it too.
const Name = "pi"

// Format is a session file.
func Format() transcript.Format {
	return transcript.Format{
		Name: Name, Writers: []string{Name, "oh-my-pi"}, Recognise: isHeader, NewReader: func() transcript.Reader { return &reader{} },
		Branch: findBranch, HasLeaves: true, Portable: true,
	}
}

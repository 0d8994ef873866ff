package view

import (
	"cmp"
	"time"

	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
)

// A Claim says where and since when a step is being worked on, or that it is finished elsewhere.
type Claim struct {
	// WorkTree is the path of another work tree, or empty for this one.
	WorkTree string `json:"workTree,omitempty"`
	// Since is zero for a claim that was made in the todo, as pi makes them.
	Since time.Time     `json:"since,omitzero"`
	Age   time.Duration `json:"-"`
	// IsFinished is set if the step is done or skipped in WorkTree, and open here.
	IsFinished bool `json:"finished,omitempty"`
}

// ClaimOf gives an item's claim as in "claimed by kim 5m ago in ../b", or "".
func (s *Source) ClaimOf(index int) string {
	claim, by := s.Claims[s.List.Items[index].Number], s.Todos[index].Assignee
	words := "claimed by " + text.Shorten(by, 19)
	switch {
	case claim.IsFinished:
		words = "finished"
	case by == "":
		return ""
	case !claim.Since.IsZero():
		words += " " + text.Age(claim.Age) + " ago"
	}
	if claim.WorkTree != "" {
		words += " in " + claim.WorkTree
	}
	return words
}

// Next returns the index of the item for a session to work on, or -1.
func (s *Source) Next(session string) int {
	return progress.Next(s.List.Items, func(i int) bool { return s.IsFree(i, session) })
}

// NextOwn is Next for someone who holds one step at a time: the Reader's own claim comes first.
func (s *Source) NextOwn() int {
	if own := progress.Next(s.List.Items, func(i int) bool { return s.Todos[i].Assignee != "" && s.IsFree(i, "") }); own >= 0 {
		return own
	}
	return s.Next("")
}

// IsFree is false for an item that is struck through, open with a closed todo, finished in
// another work tree, or claimed by anyone but session and the Reader.
func (s *Source) IsFree(index int, session string) bool {
	item, todo := &s.List.Items[index], &s.Todos[index]
	isStruck := s.Plan != nil && s.Plan.Box(item.Number).Struck
	isClosedEarly := (todo.Closed || s.isClosedElsewhere(index)) && progress.IsOpen(item)
	if isStruck || isClosedEarly || s.Claims[item.Number].IsFinished {
		return false
	}
	holder := cmp.Or(todo.Assignee, s.OwnerElsewhere(index))
	return holder == "" || holder == session || holder == s.Reader
}

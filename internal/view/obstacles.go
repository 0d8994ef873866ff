package view

import (
	"slices"

	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/plan"
)

// An ObstacleKind says why work may be open.
type ObstacleKind string

// The kinds of obstacle.
const (
	OpenStep    ObstacleKind = "open step"
	OpenSubstep ObstacleKind = "open sub-step"
	NearMiss    ObstacleKind = "near miss"
	NoSteps     ObstacleKind = "no steps"
)

// An Obstacle keeps a source from passing "check --complete".
type Obstacle struct {
	Kind ObstacleKind `json:"kind"`
	Line int          `json:"line,omitempty"`
	Text string       `json:"text"`
	Hint string       `json:"-"`
}

// Obstacles returns every place where work may be open, in the file's order.
func (s *Source) Obstacles() (all []Obstacle) {
	for i := range s.List.Items {
		item := &s.List.Items[i]
		if progress.IsDue(item) {
			all = append(all, Obstacle{Kind: OpenStep, Line: s.Line(item.Number), Text: s.Title(item.Number, item.Text)})
		}
		for j := range item.Substeps {
			if sub := &item.Substeps[j]; progress.IsDue(sub) {
				all = append(all, Obstacle{Kind: OpenSubstep, Line: s.Line(sub.Number), Text: s.Title(sub.Number, sub.Text)})
			}
		}
	}
	if s.Plan == nil {
		return all
	}
	for _, w := range s.Plan.Warnings {
		if kind := map[string]ObstacleKind{plan.TopicNearMiss: NearMiss, plan.TopicNoSteps: NoSteps}[w.Topic]; kind != "" {
			all = append(all, Obstacle{Kind: kind, Line: w.Line, Text: w.Message, Hint: w.Hint})
		}
	}
	slices.SortStableFunc(all, func(a, b Obstacle) int { return a.Line - b.Line })
	return all
}

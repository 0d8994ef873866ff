package ticks

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A style is how a plan numbers its steps.
type style int

const (
	unlabelled       style = iota
	taskLabels             // T004, which stays with its step
	numberLabels           // 4., which stays with its step, and so parts from its position
	numberedHeadings       // ## 2. Core, over unlabelled steps
	outlineLabels          // 2.1 under numbered headings, which each edit renumbers
	styleCount
)

const stepsPerSection = 3

// A plan keeps its identity on every branch, and when it is moved.
type plan struct {
	title     string
	style     style
	stepCount int
	hasMoved  bool
	// wasMovedUnused is set if the plan was not in use when it moved, so that todosync did not follow it.
	wasMovedUnused bool
}

// A step keeps its identity through every edit, which todosync must infer.
type step struct {
	plan   *plan
	serial int
	text   string // as first written
}

func (s *step) String() string { return fmt.Sprintf("%q of %s", s.text, s.plan.title) }

// reworded is the step's one other text. Two rewordings would no longer be a light one.
func (s *step) reworded() string {
	if s.serial%2 == 0 {
		return s.text + " properly"
	}
	return strings.Replace(s.text, " the ", " our ", 1)
}

// A line is a step as one version has it.
type line struct {
	step *step
	text string
	done bool
}

// A version is a plan's file at one time. It is not changed once it is written.
type version struct {
	plan  *plan
	path  string
	lines []line
}

// versions holds the plans of one commit or work tree.
type versions map[*plan]*version

func (h *history) newLine(p *plan) line {
	p.stepCount++
	s := &step{p, p.stepCount, h.unusedTexts[0]}
	h.unusedTexts, h.steps[s.text] = h.unusedTexts[1:], s
	return line{step: s, text: s.text}
}

func (v *version) clone() *version { return &version{v.plan, v.path, slices.Clone(v.lines)} }

// name is what a marker or a command calls the plan.
func (v *version) name() string {
	if v.path == "PLAN.md" {
		return v.path
	}
	return strings.TrimSuffix(path.Base(v.path), ".md")
}

func (v *version) index(s *step) int {
	return slices.IndexFunc(v.lines, func(l line) bool { return l.step == s })
}

func (v *version) isDone(s *step) bool { return v.index(s) >= 0 && v.lines[v.index(s)].done }

func (v *version) openLines() []line { return filter(v.lines, func(l line) bool { return !l.done }) }

func (v *version) hasOrderOf(other *version) bool {
	return slices.EqualFunc(v.lines, other.lines, func(a, b line) bool { return a.step == b.step })
}

// isSamePlanAs reports whether half of the version's steps remain in a later one.
func (v *version) isSamePlanAs(later *version) bool {
	return 2*len(filter(v.lines, func(l line) bool { return later.index(l.step) >= 0 })) >= len(v.lines)
}

func (v *version) label(i int) string {
	switch v.plan.style {
	case taskLabels:
		return fmt.Sprintf("T%03d", v.lines[i].step.serial)
	case numberLabels:
		return fmt.Sprintf("%d.", v.lines[i].step.serial)
	case outlineLabels:
		return fmt.Sprintf("%d.%d", i/stepsPerSection+1, i%stepsPerSection+1)
	default:
		return ""
	}
}

func (v *version) hasHeadings() bool {
	return v.plan.style == numberedHeadings || v.plan.style == outlineLabels
}

// canMean reports whether an address is a step's position, its label, or its heading's label.
func (v *version) canMean(address string, s *step) bool {
	i := v.index(s)
	return i >= 0 && (address == strconv.Itoa(i+1) || address == strings.TrimSuffix(v.label(i), ".") ||
		v.hasHeadings() && address == strconv.Itoa(i/stepsPerSection+1))
}

// isAt reports whether an address that todosync has printed names a step.
func (v *version) isAt(address string, s *step) bool {
	i := v.index(s)
	return i >= 0 && (strings.TrimPrefix(address, "@") == strconv.Itoa(i+1) || address == v.label(i) || address+"." == v.label(i))
}

func (v *version) markdown() string {
	var out strings.Builder
	// The long introduction lets git follow a move, however the steps have changed.
	fmt.Fprintf(&out, "# %s\n\n%s\n", v.plan.title, strings.Repeat("This is the plan for "+v.plan.title+", as the team agreed it.\n", 12))
	for i, l := range v.lines {
		if section := i / stepsPerSection; v.hasHeadings() && i%stepsPerSection == 0 {
			fmt.Fprintf(&out, "\n## %d. %s\n\n", section+1, sectionTitles[section%len(sectionTitles)])
		}
		fmt.Fprintf(&out, "- %s %s\n", l.box(), strings.TrimSpace(v.label(i)+" "+l.text))
	}
	return out.String()
}

func (l line) box() string {
	if l.done {
		return "[x]"
	}
	return "[ ]"
}

func (v *version) String() string {
	var parts []string
	for i, l := range v.lines {
		parts = append(parts, l.box()+" "+strings.TrimSpace(v.label(i)+" "+l.text))
	}
	return v.path + ": " + strings.Join(parts, " | ")
}

var stepLine = regexp.MustCompile(`(?m)^- \[([ x])\] (?:T?[\d.]+ )?(.*)$`)

// parse shares no code with todosync. It knows a step by its text.
func (h *history) parse(file, markdown string) *version {
	v := &version{path: file}
	for _, found := range stepLine.FindAllStringSubmatch(markdown, -1) {
		s := h.steps[found[2]]
		if s == nil {
			h.t.Fatalf("%s has a step that nobody wrote: %s", file, found[0])
		}
		v.plan, v.lines = s.plan, append(v.lines, line{s, found[2], found[1] == "x"})
	}
	if v.plan == nil {
		h.t.Fatalf("%s has lost its steps:\n%s", file, markdown)
	}
	return v
}

// mergeVersions resolves a conflict as a person would. It ticks nothing that neither side has ticked.
func mergeVersions(base, ours, theirs *version) *version {
	merged, other := ours.clone(), theirs
	if ours.hasOrderOf(base) {
		merged, other = theirs.clone(), ours
	}
	for _, l := range other.lines {
		at, was := merged.index(l.step), base.index(l.step)
		switch {
		case at < 0 && was < 0:
			merged.lines = append(merged.lines, l)
		case was < 0:
			merged.lines[at].done = merged.lines[at].done || l.done
		case at >= 0:
			if l.done != base.lines[was].done {
				merged.lines[at].done = l.done
			}
			if l.text != base.lines[was].text {
				merged.lines[at].text = l.text
			}
		}
	}
	return merged
}

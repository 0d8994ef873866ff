package plan

import (
	"fmt"
	"unicode/utf8"

	"github.com/todosync/todosync/provider"
)

// These are values of [provider.Warning.Topic].
const (
	// TopicNumbering says that plannotator would number the plan differently. It
	// matters only where plannotator is used.
	TopicNumbering = "numbering"
	// TopicNearMiss says that a line was meant as a step and is none, so work may be open there.
	TopicNearMiss = "near-miss"
	// TopicNoSteps says that the plan has no steps, or only criteria beside work that has no boxes.
	TopicNoSteps = "no-steps"
	// TopicOpenSubsteps says that ticked steps have open sub-steps.
	TopicOpenSubsteps = "open-substeps"
)

const maxWarnings = 100

func (p *Plan) warn(line int, hint, format string, args ...any) {
	switch {
	case len(p.Warnings) < maxWarnings:
		p.alwaysWarn(line, hint, format, args...)
	case !p.hasMoreWarnings:
		p.hasMoreWarnings = true
		p.alwaysWarn(line, "", "more warnings follow from here; they are not listed")
	}
}

func (p *Plan) alwaysWarn(line int, hint, format string, args ...any) {
	p.Warnings = append(p.Warnings, provider.Warning{
		File: p.opts.Name, Line: line, Message: fmt.Sprintf(format, args...), Hint: hint,
	})
}

// warnOf gives the first warning of a topic even beyond maxWarnings, since callers act on topics.
func (p *Plan) warnOf(topic string, line int, hint, format string, args ...any) {
	if len(p.Warnings) >= maxWarnings && p.warnedOf[topic] {
		p.warn(line, hint, format, args...)
		return
	}
	p.alwaysWarn(line, hint, format, args...)
	p.Warnings[len(p.Warnings)-1].Topic = topic
	if p.warnedOf == nil {
		p.warnedOf = map[string]bool{}
	}
	p.warnedOf[topic] = true
}

// warnOfEncoding warns at the first line that is not in a Unicode encoding.
func (p *Plan) warnOfEncoding() {
	isSound, message := utf8.ValidString, "this line has bytes that are not UTF-8, which are shown as \uFFFD"
	if p.file.IsWindows1252() {
		isSound = func(s string) bool { return utf8.RuneCountInString(s) == len(s) }
		message = "the plan is not UTF-8, so it is read as Windows-1252, which garbles other scripts such as Cyrillic"
	}
	if isSound(p.file.Text) {
		return
	}
	number := 0
	for l := range lines(p.file.Text, 0) {
		number++
		if !isSound(l.text) {
			break
		}
	}
	p.alwaysWarn(number, "open it in its own encoding and save it as UTF-8", "%s", message)
}

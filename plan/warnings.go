package plan

import (
	"fmt"
	"unicode/utf8"

	"github.com/todosync/todosync/provider"
)

// TopicNumbering is the [provider.Warning.Topic] of a warning that plannotator
// would number the plan differently. It matters only where plannotator is used.
const TopicNumbering = "numbering"

const maxWarnings = 100

func (p *Plan) warn(line int, hint, format string, args ...any) {
	switch {
	case len(p.Warnings) < maxWarnings:
		p.alwaysWarn(line, hint, format, args...)
	case len(p.Warnings) == maxWarnings:
		p.alwaysWarn(line, "", "more warnings follow from here; they are not listed")
	}
}

func (p *Plan) alwaysWarn(line int, hint, format string, args ...any) {
	p.Warnings = append(p.Warnings, provider.Warning{
		File: p.opts.Name, Line: line, Message: fmt.Sprintf(format, args...), Hint: hint,
	})
}

func (p *Plan) warnOfNumbering(line int, hint, format string, args ...any) {
	p.alwaysWarn(line, hint, format, args...)
	p.Warnings[len(p.Warnings)-1].Topic = TopicNumbering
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

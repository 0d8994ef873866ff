package plan

import (
	"fmt"

	"github.com/todosync/todosync/internal/text"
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

func (p *Plan) warnOfNoSteps() {
	if items := p.listToBox(); len(items) > 0 {
		p.alwaysWarn(items[0].line,
			fmt.Sprintf("run \"todosync mirror --add-boxes %s\" to write boxes into that list", text.ShellWord(p.opts.Name)),
			"no steps: this numbered list has no boxes (mirror --add-boxes adds them)")
		return
	}
	p.alwaysWarn(0, `write each step as "- [ ] Add the cache"`, "no steps found")
}

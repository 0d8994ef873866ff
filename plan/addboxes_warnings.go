package plan

import (
	"fmt"

	"github.com/todosync/todosync/internal/text"
)

func (p *Plan) warnOfNoSteps() {
	if p.hasSteps() {
		return
	}
	if items := p.listToBox(); len(items) > 0 {
		p.alwaysWarn(items[0].line,
			fmt.Sprintf("run \"todosync mirror --add-boxes %s\" to write boxes into that list", text.ShellWord(p.opts.Name)),
			"no steps: this numbered list has no boxes (mirror --add-boxes adds them)")
		return
	}
	p.alwaysWarn(0, `write each step as "- [ ] Add the cache"`, "no steps found")
}

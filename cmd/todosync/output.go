package main

// The rules of output. Results go to stdout; warnings, errors and hints go to
// stderr. An error is one lower-case line, then a hint. Every line passes
// through text.Line, so users' text cannot command the terminal. Colour and
// progress appear only on a terminal, and colour honours NO_COLOR.

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/provider"
)

// maxListed is how many changes or warnings are listed; --json has them all.
const maxListed = 20

// terminal describes w for the panel. For anything else it gives the zero value.
func (a *app) terminal(w io.Writer) panel.Options {
	file, ok := w.(*os.File)
	if !ok {
		return panel.Options{}
	}
	width, height, err := term.GetSize(int(file.Fd()))
	if err != nil || a.getenv("TERM") == "dumb" || !understandsEscapes(file) {
		return panel.Options{}
	}
	if width <= 0 || height <= 0 {
		width, height = 80, 24
	}
	return panel.Options{Width: width, Height: height, Bars: true, Color: a.getenv("NO_COLOR") == ""}
}

// A page collects lines, so that they are written at once.
type page struct {
	strings.Builder
	color bool
}

func (a *app) newPage(w io.Writer) *page { return &page{color: a.terminal(w).Color} }

// line adds a lead in some tone, then the rest.
func (p *page) line(tone panel.Tone, lead, rest string) {
	if lead = text.Line(lead); p.color {
		lead = tone.Paint(lead)
	}
	p.WriteString(lead + text.Line(rest) + "\n")
}

func (p *page) hint(hint string) {
	if hint != "" {
		p.line(panel.Grey, "hint: ", hint)
	}
}

// print writes a result, unless --quiet or --json forbids it.
func (a *app) print(p *page) {
	if !a.quiet && !a.json {
		fmt.Fprint(a.stdout, p.String())
	}
}

// say prints a result of one line.
func (a *app) say(format string, args ...any) {
	p := &page{}
	p.line(panel.Plain, "", fmt.Sprintf(format, args...))
	a.print(p)
}

// note prints a remark that is neither a result nor a warning.
func (a *app) note(message string) {
	if !a.quiet && message != "" {
		fmt.Fprintln(a.stderr, "todosync: "+text.Line(message))
	}
}

func (a *app) printError(err error) {
	if a.json {
		a.printJSON(errorJSON{Version: jsonVersion, Error: err.Error(), Hint: problem.HintOf(err)})
	}
	p := a.newPage(a.stderr)
	p.line(panel.Red, "todosync: ", err.Error())
	p.hint(problem.HintOf(err))
	fmt.Fprint(a.stderr, p.String())
}

func (a *app) printWarnings(warnings []provider.Warning) {
	if len(warnings) == 0 {
		return
	}
	p := a.newPage(a.stderr)
	listed := warnings[:min(len(warnings), maxListed)]
	for i, w := range listed {
		p.line(panel.Yellow, "warning: ", placeOf(w)+w.Message)
		if i == len(listed)-1 || listed[i+1].Hint != w.Hint {
			p.hint(w.Hint)
		}
	}
	if more := len(warnings) - len(listed); more > 0 {
		p.line(panel.Yellow, "warning: ", fmt.Sprintf("%d more; --json lists them", more))
	}
	fmt.Fprint(a.stderr, p.String())
}

func placeOf(w provider.Warning) string {
	switch {
	case w.File == "":
		return ""
	case w.Line == 0:
		return w.File + ": "
	}
	return w.File + ":" + strconv.Itoa(w.Line) + ": "
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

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
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// maxListed is how many changes or warnings are listed; --json has them all.
const maxListed = 20

// terminal returns the size and abilities of w, or the zero value if w is no terminal.
func (cli *program) terminal(w io.Writer) panel.Options {
	file, ok := w.(*os.File)
	if !ok {
		return panel.Options{}
	}
	width, height, err := term.GetSize(int(file.Fd()))
	if err != nil || cli.getenv("TERM") == "dumb" || !understandsEscapes(file) {
		return panel.Options{}
	}
	if width <= 0 || height <= 0 {
		width, height = 80, 24
	}
	return panel.Options{Width: width, Height: height, Bars: true, Color: cli.getenv("NO_COLOR") == ""}
}

// isTerminal reports whether w is a terminal that understands escape sequences.
func (cli *program) isTerminal(w io.Writer) bool { return cli.terminal(w).Bars }

// A page collects lines, so that they are written at once.
type page struct {
	strings.Builder
	color bool
}

func (cli *program) newPage(w io.Writer) *page { return &page{color: cli.terminal(w).Color} }

// line adds one line: lead in the given tone, then rest in none.
func (p *page) line(tone panel.Tone, lead, rest string) {
	lead = text.Line(lead)
	if p.color {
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
func (cli *program) print(p *page) {
	if !cli.quiet && !cli.json {
		fmt.Fprint(cli.stdout, p.String())
	}
}

// say prints a result of one line.
func (cli *program) say(format string, args ...any) {
	p := &page{}
	p.line(panel.Plain, "", fmt.Sprintf(format, args...))
	cli.print(p)
}

// note prints a remark that is neither a result nor a warning.
func (cli *program) note(message string) {
	if !cli.quiet && message != "" {
		fmt.Fprintln(cli.stderr, "todosync: "+text.Line(message))
	}
}

func (cli *program) printError(err error) {
	if cli.json {
		cli.printJSON(view.NewErrorJSON(err))
	}
	p := cli.newPage(cli.stderr)
	p.line(panel.Red, "todosync: ", err.Error())
	for _, choice := range problem.ChoicesOf(err) {
		p.line(panel.Plain, "", choice)
	}
	p.hint(problem.HintOf(err))
	fmt.Fprint(cli.stderr, p.String())
}

func (cli *program) printWarnings(warnings []provider.Warning) {
	if len(warnings) == 0 {
		return
	}
	p := cli.newPage(cli.stderr)
	warnings = view.FoldWarnings(warnings)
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
	fmt.Fprint(cli.stderr, p.String())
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
	if strings.HasSuffix(noun, "ss") {
		noun += "e"
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Package actions formats results for GitHub Actions: annotations and a step
// summary, within GitHub's limits. Users' text stays text in both.
package actions

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/text"
)

// GitHub shows 10 annotations of each level for a step, and takes a summary of 1 MiB.
const (
	maxPerLevel = 10
	maxSummary  = 1 << 20
	maxMessage  = 1000
)

// The levels of an annotation.
const (
	Error   = "error"
	Warning = "warning"
)

// An Annotation is a message at a place. File is from the top of the work tree.
type Annotation struct {
	Level, File    string
	Line           int
	Title, Message string
}

// Commands returns the annotations as workflow commands. Where a level has too
// many, the last annotation that GitHub shows says how many are left out.
func Commands(annotations []Annotation) string {
	total, shown := map[string]int{}, map[string]int{}
	for _, a := range annotations {
		total[a.Level]++
	}
	var out strings.Builder
	for _, a := range annotations {
		shown[a.Level]++
		switch {
		case shown[a.Level] > maxPerLevel:
			continue
		case shown[a.Level] == maxPerLevel && total[a.Level] > maxPerLevel:
			a.Title, a.Message = "More", fmt.Sprintf("%d more from here on; see the step summary", total[a.Level]-maxPerLevel+1)
		}
		out.WriteString(a.command())
	}
	return out.String()
}

func (a Annotation) command() string {
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	var place string
	if a.File != "" {
		place = "file=" + property.Replace(text.Lines(a.File)) + ","
	}
	if a.File != "" && a.Line > 0 {
		place += "line=" + strconv.Itoa(a.Line) + ","
	}
	return "::" + a.Level + " " + place + "title=" + property.Replace(a.Title) + "::" + data.Replace(text.Lines(text.Shorten(a.Message, maxMessage))) + "\n"
}

// Markdown makes s one line of a summary that is shown as written.
func Markdown(s string) string {
	var out strings.Builder
	for _, r := range text.Line(text.Shorten(s, maxMessage)) {
		switch {
		case r == '<':
			out.WriteString("&lt;")
		case strings.ContainsRune("\\`*_[]>|~&#$@", r):
			out.WriteString(`\` + string(r))
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// AppendSummary adds as many whole lines as fit to the summary file at path.
func AppendSummary(path, summary string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	const cut = "\nThe rest does not fit in a summary.\n"
	if room := maxSummary - int(info.Size()); len(summary) > room {
		if room < len(cut) {
			return nil
		}
		summary = summary[:strings.LastIndexByte(summary[:room-len(cut)], '\n')+1] + cut
	}
	_, err = file.WriteString(summary)
	return err
}

// Defuse returns a writer whose output GitHub's runner cannot take for a command. The runner
// obeys "::" at the start of a line, and "##[" anywhere. Each write must hold whole lines.
func Defuse(w io.Writer, isJSON bool) io.Writer { return defuser{w, isJSON} }

type defuser struct {
	w      io.Writer
	isJSON bool
}

func (d defuser) Write(p []byte) (int, error) {
	harmless := "## ["
	if d.isJSON {
		harmless = `##\u005b`
	}
	var out strings.Builder
	for line := range strings.Lines(string(p)) {
		if strings.HasPrefix(strings.TrimSpace(line), "::") {
			out.WriteString("> ")
		}
		out.WriteString(strings.ReplaceAll(line, "##[", harmless))
	}
	_, err := io.WriteString(d.w, out.String())
	return len(p), err
}

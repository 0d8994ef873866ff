package transcript

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A format is one agent's way of writing a transcript.
type format struct {
	name string
	// recognise reports whether an entry could only be of this format.
	recognise func(entry) bool
	// read replays one entry.
	read func(*state, entry)

	// branch, if set, finds the lines that were undone.
	branch func(*source, position) (branch, error)
	// finish, if set, replays what read held back. It runs after the
	// checkpoint is taken.
	finish func(*state)
	// pending, if set, replays a call that a hook reports, or says that its
	// shape is unknown.
	pending func(s *state, c call, response gjson.Result) (known bool)
	// portable is true if message ids tell sessions apart by themselves, so
	// that keys leave out the session's id and survive a fork.
	portable bool
}

func formats() []format {
	return []format{
		{name: Pi, recognise: isPi, read: readPi, branch: piBranch, finish: finishPi, portable: true},
		{name: Sigrun, recognise: isSigrun, read: readSigrun, portable: true},
		{name: Claude, recognise: isClaude, read: readClaude, finish: finishClaude, pending: pendingClaude},
		{name: Codex, recognise: isCodex, read: readCodex, branch: codexBranch, finish: finishCodex, pending: pendingCodex},
		{name: CodexExec, recognise: isCodexExec, read: readCodexExec},
		{name: Gemini, recognise: isGemini, read: readGemini, branch: geminiBranch, finish: finishGemini, pending: pendingGemini},
		{name: OpenCode, recognise: isOpenCode, read: readOpenCode},
	}
}

func formatNamed(name string) (format, bool) {
	for _, f := range formats() {
		if f.name == name {
			return f, true
		}
	}
	return format{}, false
}

// An entry is the JSON object on one line.
type entry struct {
	gjson.Result
	start  int64 // its offset in the source
	undone spans // for an entry that holds several messages
}

// str returns the string at path, or "". It may be kept: it does not pin its
// line in memory, and it survives a checkpoint unchanged.
func str(v gjson.Result, path string) string {
	return strings.Clone(strings.ToValidUTF8(v.Get(path).Str, "\uFFFD"))
}

// firstStr returns the first string at any of the paths that is not empty.
func firstStr(v gjson.Result, paths ...string) string {
	for _, path := range paths {
		if s := str(v, path); s != "" {
			return s
		}
	}
	return ""
}

// idOf returns an id that may be written as a string or as a number.
func idOf(v gjson.Result) string {
	if v.Type == gjson.Number {
		return strconv.FormatFloat(v.Num, 'f', -1, 64)
	}
	return strings.Clone(strings.ToValidUTF8(v.Str, "\uFFFD"))
}

// elements yields the members of an array, and nothing for any other value.
func elements(array gjson.Result) func(yield func(gjson.Result) bool) {
	return func(yield func(gjson.Result) bool) {
		if array.IsArray() {
			array.ForEach(func(_, member gjson.Result) bool { return yield(member) })
		}
	}
}

// textOf returns what a message says aloud, given its content: a string or an
// array of blocks. Thinking, calls and results are left out.
func textOf(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str
	}
	var texts []string
	for block := range elements(content) {
		switch block.Get("type").Str {
		case "text", "input_text", "output_text", "":
			if text := block.Get("text"); text.Type == gjson.String && !block.Get("thought").Bool() {
				texts = append(texts, text.Str)
			}
		}
	}
	return strings.Join(texts, "\n")
}

package install

import (
	"path"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/text"
)

// The lines that delimit todosync's part of a hook script. The first is
// blockOwn in a script that todosync created.
const (
	blockBegin = "# >>> todosync"
	blockAdded = blockBegin + `: "todosync hook uninstall git" removes these lines` + "\n"
	blockOwn   = blockBegin + `: "todosync hook uninstall git" removes this script` + "\n"
	blockEnd   = "# <<< todosync\n"
	shebang    = "#!/bin/sh\n"

	programLine = "todosync_program="
)

// scriptBlock returns the lines that call todosync. They cannot fail, even under
// "set -eu", and they leave the arguments and the input for what follows.
func scriptBlock(event, program, flags string) string {
	call := `"$todosync_program" hook git ` + event + flags + ` -- "$@"`
	lines := programLine + text.ShellWord(program) + "\n"
	if program != "todosync" {
		lines += `[ -x "$todosync_program" ] || todosync_program=todosync` + "\n"
	}
	lines += `if command -v "$todosync_program" >/dev/null 2>&1; then` + "\n"
	if event != "post-rewrite" {
		return lines + "\t" + call + " </dev/null || true\nfi\n"
	}
	return lines + "\ttodosync_input=$(cat)\n" +
		"\tprintf '%s\\n' \"$todosync_input\" | " + call + " || true\n" +
		"\texec <<TODOSYNC_INPUT\n$todosync_input\nTODOSYNC_INPUT\nfi\n"
}

// chainLine hands over to the hook that was there before, kept at a path from the hooks' directory.
func chainLine(kept string) string {
	return `todosync_kept="$(dirname "$0")/` + kept + `"` + "\n" + `[ ! -x "$todosync_kept" ] || exec "$todosync_kept" "$@"` + "\n"
}

// cutBlock splits a script around todosync's lines.
func cutBlock(script string) (before, block, after string, found bool) {
	start := strings.Index("\n"+script, "\n"+blockBegin)
	if start < 0 {
		return script, "", "", false
	}
	length := strings.Index(script[start:], blockEnd)
	if length < 0 {
		return script, "", "", false
	}
	end := start + length + len(blockEnd)
	return script[:start], script[start:end], script[end:], true
}

// shellStart returns where lines may be put into a script for a POSIX shell.
func shellStart(script string) (offset int, isShell bool) {
	first, _, complete := strings.Cut(script, "\n")
	if strings.ContainsAny(script, "\x00\r") {
		return 0, false
	}
	if !strings.HasPrefix(first, "#!") {
		return 0, true // git gives such a script to sh
	}
	words := strings.Fields(first[2:])
	if len(words) > 0 && path.Base(words[0]) == "env" {
		words = slices.DeleteFunc(words[1:], func(word string) bool { return word[0] == '-' })
	}
	// A script that only hands its own file to another language, as for Perl or Tcl, is no shell script.
	polyglot := strings.Contains(script, `"$0" "$@"`) || strings.Contains(script, `"$0" ${1+"$@"}`)
	shells := []string{"sh", "bash", "dash", "ash", "ksh", "zsh"}
	return len(first) + 1, complete && !polyglot && len(words) > 0 && slices.Contains(shells, path.Base(words[0]))
}

// programOf returns the program that a block runs first.
func programOf(block string) string {
	_, rest, _ := strings.Cut(block, programLine)
	word, _, _ := strings.Cut(rest, "\n")
	return unquote(word)
}

// optionsIn returns the words of a block's options, and its project's directory from the top of the work tree.
func optionsIn(block string) (options, dir string) {
	_, call, _ := strings.Cut(block, " hook git ")
	call, _, _ = strings.Cut(call, ` -- "$@"`)
	options, dir, _ = strings.Cut(call, " --directory=")
	event, _, _ := strings.Cut(options, " ")
	return strings.TrimPrefix(options, event), unquote(dir)
}

// unquote is the inverse of text.ShellWord.
func unquote(word string) string {
	if len(word) < 2 || word[0] != '\'' {
		return word
	}
	return strings.ReplaceAll(word[1:len(word)-1], `'\''`, "'")
}

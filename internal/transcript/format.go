package transcript

import "github.com/tidwall/gjson"

// The names of the formats that no hook reports calls in.
const (
	formatPi        = "pi" // and oh-my-pi
	formatSigrun    = "sigrun"
	formatCodexExec = "codex-exec"
	formatOpenCode  = "opencode"
)

// A format is one agent's way of writing a transcript.
type format struct {
	name string
	// recognise reports whether an entry could only be of this format.
	recognise func(entry) bool
	// read replays one entry.
	read func(*state, entry)

	// branch, if set, finds the lines that were undone.
	branch func(*jsonLines, position) (branch, error)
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
		{name: formatPi, recognise: isPi, read: readPi, branch: piBranch, finish: finishPi, portable: true},
		{name: formatSigrun, recognise: isSigrun, read: readSigrun, portable: true},
		{name: Claude, recognise: isClaude, read: readClaude, finish: finishClaude, pending: pendingClaude},
		{name: Codex, recognise: isCodex, read: readCodex, branch: codexBranch, finish: finishCodex, pending: pendingCodex},
		{name: formatCodexExec, recognise: isCodexExec, read: readCodexExec},
		{name: Gemini, recognise: isGemini, read: readGemini, branch: geminiBranch, finish: finishGemini, pending: pendingGemini},
		{name: formatOpenCode, recognise: isOpenCode, read: readOpenCode},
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

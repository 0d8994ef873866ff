package transcript

import (
	"cmp"
	"errors"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
)

var errEmpty = errors.New("it holds no entry yet")

// maxPreamble is how many lines may come before one that shows the format.
const maxPreamble = 1000

func convertAndReplay(raw *jsonLines, saved *state, leaf string) (s *state, converted bool, err error) {
	var spools [2]spool
	defer spools[0].close()
	defer spools[1].close()
	in, err := convert(raw, &spools)
	if errors.Is(err, errSyntax) {
		err = problem.New("%w", err).Hint("export or copy the transcript again")
	}
	if err != nil {
		return nil, false, err
	}
	if converted = in != raw; converted {
		saved = nil
	}
	s, err = replay(in, saved, leaf)
	return s, converted, err
}

// replay brings saved up to date, or starts afresh if it is nil or on another
// branch.
func replay(in *jsonLines, saved *state, leaf string) (*state, error) {
	f, first, err := detect(in)
	if err != nil {
		return nil, err
	}
	if leaf != "" && f.name != formatPi {
		return nil, problem.New("only a pi session has leaves, and this transcript is from %s", f.name).Hint("leave out --leaf")
	}
	b := branch{resumes: true}
	if f.branch != nil {
		if b, err = f.branch(in, position{first, saved, leaf}); err != nil {
			return nil, err
		}
	}
	s := saved
	if s == nil || !b.resumes {
		s = &state{Format: f.name, Origin: digest(first.Get("@ugly").Raw), Orphaned: b.orphaned}
	}
	return s, in.forward(s.Offset, func(l line) bool {
		e, ok := l.entry()
		switch {
		case ok && l.start >= first.start && !b.undone.contain(l.start):
			e.undone, s.Tip, s.TipIsLast = b.undone, l.start, true
			f.read(s, e)
		case ok:
			s.TipIsLast = false
		case !l.finished:
			return false // its writer is still at it
		case l.text != "" && !gjson.Valid(l.text):
			s.Damaged++
			s.FirstDamaged = cmp.Or(s.FirstDamaged, s.Lines+1)
		}
		if s.Offset = l.end; l.finished {
			s.Lines++
		}
		return true
	})
}

// detect returns the format of the first entry that one recognises.
func detect(in *jsonLines) (found format, first entry, err error) {
	lines := 0
	err = in.forward(0, func(l line) bool {
		e, ok := l.entry()
		for _, f := range formats() {
			if ok && f.recognise(e) {
				found, first = f, e
				return false
			}
		}
		if torn := !ok && !l.finished && Sniff([]byte(l.text)); l.text != "" && !torn {
			lines++
		}
		return lines < maxPreamble
	})
	switch {
	case err != nil, found.name != "":
	case lines == 0:
		err = problem.New("%w", errEmpty).Hint("run the command again once the agent has written to it")
	default:
		err = unknownFormat()
	}
	return found, first, err
}

func unknownFormat() error {
	return problem.New("%w", ErrUnknown).Hint("todosync reads the transcripts of pi, oh-my-pi, sigrun, Claude Code, Codex, Gemini CLI and OpenCode")
}

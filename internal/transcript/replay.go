package transcript

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
)

var errEmpty = errors.New("it holds no entry yet")

// maxPreamble is how many lines may come before one that shows the format.
const maxPreamble = 1000

func convertAndReplay(raw *Lines, saved *State, opts Options) (s *State, converted bool, err error) {
	var spools [2]spool
	defer spools[0].close()
	defer spools[1].close()
	in, err := convert(raw, &spools)
	if errors.Is(err, errSyntax) {
		err = cutShort(raw, opts.Formats)
	}
	if err != nil {
		return nil, false, err
	}
	converted = in != raw
	if converted {
		saved = nil
	}
	s, err = replay(in, saved, opts)
	return s, converted, err
}

func cutShort(in *Lines, formats []Format) error {
	head, _ := in.head() // it has been read once
	for _, f := range formats {
		if f.CutShort == nil {
			continue
		}
		if err := f.CutShort(decodeHead(head)); err != nil {
			return problem.New("%w: %w", errSyntax, err).Hint("%s", problem.HintOf(err))
		}
	}
	return problem.New("%w", errSyntax).Hint("export or copy the transcript again")
}

// replay brings saved up to date, or starts afresh if it is nil or on another
// branch.
func replay(in *Lines, saved *State, opts Options) (*State, error) {
	f, first, err := detect(in, opts.Formats)
	if err != nil {
		return nil, err
	}
	if opts.Leaf != "" && !f.HasLeaves {
		return nil, problem.New("a transcript from %s has no leaves", f.Name).Hint("leave out --leaf")
	}
	b := Branch{Resumes: true}
	if f.Branch != nil {
		if b, err = f.Branch(in, Position{first, saved, opts.Leaf}); err != nil {
			return nil, err
		}
	}
	s := saved
	if s == nil || !b.Resumes {
		s = &State{Format: f.Name, Reader: f.NewReader(), Origin: Digest(first.Get("@ugly").Raw), Orphaned: b.Orphaned}
		if f.Continues != nil {
			if err := s.inherit(in.ctx, f, f.Continues(opts.path, first), opts); err != nil {
				return nil, err
			}
		}
	}
	return s, in.forward(s.Offset, func(l Line) bool {
		e, ok := l.Entry()
		switch {
		case ok && l.Start >= first.Start && !b.Undone.Contain(l.Start):
			e.Undone = b.Undone
			s.Tip, s.TipIsLast = l.Start, true
			s.Reader.Read(s, e)
		case ok:
			s.TipIsLast = false
		case !l.finished:
			return false // the agent is still writing this line
		case l.Text != "" && !gjson.Valid(l.Text):
			s.Damaged++
			s.FirstDamaged = cmp.Or(s.FirstDamaged, s.Lines+1)
		}
		s.Offset = l.End
		if l.finished {
			s.Lines++
		}
		return true
	})
}

// detect returns the format of the first entry that one recognises.
func detect(in *Lines, formats []Format) (found Format, first Entry, err error) {
	lines := 0
	err = in.forward(0, func(l Line) bool {
		e, ok := l.Entry()
		for _, f := range formats {
			if ok && f.Recognise(e) {
				found, first = f, e
				return false
			}
		}
		isTorn := !ok && !l.finished && Sniff([]byte(l.Text))
		if l.Text != "" && !isTorn {
			lines++
		}
		return lines < maxPreamble
	})
	switch {
	case err != nil, found.Name != "":
	case lines == 0:
		err = problem.New("%w", errEmpty).Hint("run the command again once the agent has written to it")
	default:
		err = unknownFormat(formats)
	}
	return found, first, err
}

func unknownFormat(formats []Format) error {
	var writers []string
	for _, f := range formats {
		writers = append(writers, f.Writers...)
	}
	return problem.New("%w", ErrUnknown).Hint("todosync reads the transcripts of %s", strings.Join(slices.Compact(writers), ", "))
}

package panel

import (
	"strings"

	"github.com/rivo/uniseg"

	"github.com/todosync/todosync/internal/text"
)

// A Tone is a colour or weight, as its SGR code.
type Tone string

// The tones that todosync uses.
const (
	Plain  Tone = ""
	Bold   Tone = "1"
	Grey   Tone = "90"
	Red    Tone = "31"
	Green  Tone = "32"
	Yellow Tone = "33"
	Cyan   Tone = "36"
)

// Paint returns s in the tone. It is safe only for text that holds no control characters.
func (t Tone) Paint(s string) string {
	if t == Plain || s == "" {
		return s
	}
	return "\x1b[" + string(t) + "m" + s + "\x1b[0m"
}

type span struct {
	tone Tone
	text string
}

// isMark reports whether s is the indented mark that begins an item's row.
func (s span) isMark() bool { return strings.HasPrefix(s.text, "  ") }

// A row is one line of the panel before it is fitted and painted.
type row []span

// render replaces the row's control characters, and cuts it to the width by whole characters.
// A long title gives up to half of the line to what follows it.
func (r row) render(opts Options) string {
	total := 0
	for i := range r {
		r[i].text = text.Line(r[i].text)
		if opts.Width > 0 {
			total += uniseg.StringWidth(r[i].text)
		}
	}
	if total > opts.Width && len(r) > 2 && r[0].isMark() {
		title := &r[1]
		width := uniseg.StringWidth(title.text)
		room := max(width-(total-opts.Width), opts.Width/2)
		kept, _, cut := take(title.text, room-1)
		if shortened := uniseg.StringWidth(kept) + 1; cut && shortened < width {
			title.text = kept + "…"
			total -= width - shortened
		}
	}
	var out strings.Builder
	room := opts.Width - 1 // for the ellipsis
	for _, s := range r {
		cut := false
		if total > opts.Width {
			s.text, room, cut = take(s.text, room)
		}
		if cut {
			s.text += "…"
		}
		if opts.Color {
			s.text = s.tone.Paint(s.text)
		}
		out.WriteString(s.text)
		if cut {
			break
		}
	}
	return out.String()
}

// take returns the whole characters of s that fit in room columns, and the columns that are left.
func take(s string, room int) (kept string, left int, cut bool) {
	for rest, state := s, -1; rest != ""; {
		_, after, width, next := uniseg.FirstGraphemeClusterInString(rest, state)
		if width > room {
			return s[:len(s)-len(rest)], 0, true
		}
		rest, state, room = after, next, room-width
	}
	return s, room, false
}

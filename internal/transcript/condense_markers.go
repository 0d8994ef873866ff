package transcript

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/plan"
)

const (
	// A text that was cut ends with all its markers, as JSON between these two.
	cutMarkersOpening, cutMarkersClosing = "\x00markers:", "\x00"

	// A marker's meaning depends on the text before it. So each piece of a long text is scanned
	// with the contextSize bytes before it, and the first lineHeadSize bytes of their first line.
	contextSize  = 8192
	lineHeadSize = 128
)

// splitCutText returns the part of a text that the condenser kept, and the
// markers of the whole text. They are nil if it was not cut or held none.
func splitCutText(text string) (kept string, markers []marker.Marker) {
	if !strings.HasSuffix(text, cutMarkersClosing) {
		return text, nil
	}
	at := strings.LastIndex(text, cutMarkersOpening)
	if at < 0 {
		return text, nil
	}
	var decoded []marker.Marker
	if json.Unmarshal([]byte(text[at+len(cutMarkersOpening):len(text)-len(cutMarkersClosing)]), &decoded) != nil {
		return text, nil
	}
	return text[:at], decoded
}

// A markerScanner finds the markers of a JSON string that is too long to hold,
// by giving it to marker.Find in pieces.
type markerScanner struct {
	unread []byte // still escaped, after the context of the last piece
	fence  string // the line that opened the code fence that is open before unread

	found      []marker.Marker
	bySpelling map[string][]marker.Marker
}

func (s *markerScanner) write(escaped []byte) {
	s.unread = append(s.unread, escaped...)
	if len(s.unread) < bufferSize {
		return
	}
	// A piece ends with a line if it can, and never within a marker.
	half := len(s.unread) / 2
	end := lastLineStart(s.unread)
	if end < half {
		end = bytes.LastIndexByte(s.unread, '[')
	}
	if end < half {
		end = cleanCut(s.unread)
	}
	s.scan(s.unread[:end])

	contextStart := cleanCut(s.unread[:end-contextSize])
	lineStart := lastLineStart(s.unread[:contextStart])
	s.followFences(s.unread[:lineStart])
	head := s.unread[lineStart:contextStart]
	if len(head) > lineHeadSize {
		head = head[:cleanCut(head[:lineHeadSize])]
	}
	next := slices.Concat(head, s.unread[contextStart:end])
	// The context's markers have been found, so its brackets are blanked. An open box is kept,
	// since it can make a marker after it no report.
	for rest := next; ; {
		bracket := bytes.IndexByte(rest, '[')
		if bracket < 0 {
			break
		}
		if !bytes.HasPrefix(rest[bracket:], []byte("[ ]")) {
			rest[bracket] = '('
		}
		rest = rest[bracket+1:]
	}
	s.unread = append(append(s.unread[:0], next...), s.unread[end:]...)
}

// appendFound appends to an unfinished JSON string what splitCutText reads.
func (s *markerScanner) appendFound(out []byte) []byte {
	s.scan(s.unread)
	if len(s.found) == 0 {
		return out
	}
	markers, _ := json.Marshal(s.found) // strings always encode
	quoted, _ := json.Marshal(cutMarkersOpening + string(markers) + cutMarkersClosing)
	return append(out, quoted[1:len(quoted)-1]...)
}

func (s *markerScanner) scan(piece []byte) {
	if !mayHoldMarker(piece) {
		return
	}
	for _, m := range marker.Find(s.fence + unescape(piece)) {
		spelling := m.Spelling()
		earlier := s.bySpelling[spelling]
		isNew := !slices.ContainsFunc(earlier, func(old marker.Marker) bool { return repeats(old, m) })
		if isNew && len(earlier) <= keptReports && len(s.found) < plan.MaxSteps {
			put(&s.bySpelling, spelling, append(earlier, m))
			s.found = append(s.found, m)
		}
	}
}

// followFences keeps s.fence up to date. To use marker.Find's own rules for code fences, it puts
// a marker after each line that may open or close one, and sees whether that counts as fenced.
func (s *markerScanner) followFences(lines []byte) {
	if !bytes.Contains(lines, []byte("```")) && !bytes.Contains(lines, []byte("~~~")) {
		return
	}
	const probe = "\n[DONE:1]"
	fenced := marker.Find("```" + probe)
	for line := range strings.Lines(unescape(lines)) {
		if !strings.Contains(line, "```") && !strings.Contains(line, "~~~") {
			continue
		}
		line = strings.ReplaceAll(strings.TrimRight(line[:min(len(line), lineHeadSize)], "\r\n"), "[", "(") + "\n"
		if found := marker.Find(s.fence + line + probe); len(found) == 0 || found[0].NoReport != fenced[0].NoReport {
			s.fence = ""
		} else if s.fence == "" {
			s.fence = line
		}
	}
}

// mayHoldMarker spares most of a long text from being unescaped.
func mayHoldMarker(text []byte) bool {
	for {
		var found bool
		if _, text, found = bytes.Cut(text, []byte("[")); !found {
			return false
		}
		if text = bytes.TrimSpace(text); len(text) >= len("done") && bytes.EqualFold(text[:len("done")], []byte("done")) {
			return true
		}
	}
}

// lastLineStart returns the offset after the last line break of an escaped text, or 0.
func lastLineStart(escaped []byte) int {
	if !bytes.Contains(escaped, []byte(`\n`)) { // much faster than looking from the end
		return 0
	}
	for {
		at := bytes.LastIndex(escaped, []byte(`\n`))
		if at < 0 {
			return 0
		}
		if escaped = escaped[:at]; !endsInEscape(escaped, false) {
			return at + len(`\n`)
		}
	}
}

func unescape(escaped []byte) string { return gjson.Parse(`"` + string(escaped) + `"`).Str }

package reconcile

import (
	"strconv"
	"strings"

	"github.com/todosync/todosync/provider"
)

const historyVersion = "todosync-history-1"

// The values of Reason that only a history's rows have.
const (
	// reasonOverwritten marks an overwritten todo that was locked when its status was to be restored.
	reasonOverwritten = "overwritten"
	reasonCollected   = "collected"
)

// A History is a source as it was last mirrored here. It tells a collected todo
// from one that was never made, and says which item an unreadable file belongs to.
// Everything else is in the todos themselves.
type History struct {
	Kind         provider.Kind
	Source, Root string
	Forgotten    bool
	// Rows holds the items in order; Todo is empty where an item has none.
	// A row in state dropped is a todo that was locked when it was to be dropped.
	// A row of another Source is a todo that was skipped when the source was renamed.
	Rows []Record
}

func (h *History) rows() []Record {
	if h == nil {
		return nil
	}
	return h.Rows
}

// Encode writes a header line and a line for each item, of fields parted by
// tabs. No field holds a control character: names are quoted, texts are cleaned.
func (h *History) Encode() []byte {
	out := make([]byte, 0, 128+128*len(h.Rows))
	out = appendFields(out, historyVersion, string(h.Kind), strconv.Quote(h.Source), strconv.Quote(h.Root), strconv.FormatBool(h.Forgotten))
	for i := range h.Rows {
		r := &h.Rows[i]
		out = appendFields(out, r.Todo, strconv.Itoa(r.Number), string(r.State), strconv.Itoa(r.Nth), r.Sum, r.Key, r.Heading, r.Alias, r.Text)
		// The last two fields are written only if they are set, in place of the line break.
		if r.Source != "" && r.Source != h.Source {
			out = appendFields(out[:len(out)-1], "", r.Reason, strconv.Quote(r.Source))
		} else if r.Reason != "" {
			out = appendFields(out[:len(out)-1], "", r.Reason)
		}
	}
	return append(out, "end"...)
}

func appendFields(out []byte, fields ...string) []byte {
	for _, f := range fields {
		out = append(append(out, f...), '\t')
	}
	out[len(out)-1] = '\n'
	return out
}

// ParseHistory returns nil for a file that is damaged or of another version.
func ParseHistory(data string) *History {
	data, complete := strings.CutSuffix(data, "\nend")
	first, rest, _ := strings.Cut(data, "\n")
	header := strings.Split(first, "\t")
	if !complete || len(header) != 5 || header[0] != historyVersion {
		return nil
	}
	h := &History{Kind: provider.Kind(header[1]), Forgotten: header[4] == "true"}
	h.Source, _ = strconv.Unquote(header[2])
	h.Root, _ = strconv.Unquote(header[3])
	h.Rows = make([]Record, 0, min(strings.Count(rest, "\n")+1, 1<<16))
	for line := range strings.Lines(rest) {
		var f [11]string
		line = strings.TrimSuffix(line, "\n")
		for i := range f {
			f[i], line, _ = strings.Cut(line, "\t")
		}
		number, err := strconv.Atoi(f[1])
		if err != nil || f[0] != "" && !IsPlainID(f[0]) {
			return nil
		}
		nth, _ := strconv.Atoi(f[3])
		source := h.Source
		if f[10] != "" {
			source, _ = strconv.Unquote(f[10])
		}
		h.Rows = append(h.Rows, Record{
			Kind: h.Kind, Source: source, Root: h.Root,
			Todo: f[0], Number: number, State: provider.State(f[2]), Nth: nth, Sum: f[4], Key: f[5],
			Heading: f[6], Alias: f[7], Text: f[8], Reason: f[9],
		})
	}
	return h
}

// IsPlainID reports whether an id can be part of a file's name, and of JSON, as it is.
func IsPlainID(id string) bool {
	for _, c := range []byte(id) {
		if c < ' ' || c == '"' || c == '/' || c == '\\' || c == ':' {
			return false
		}
	}
	return id != "" && len(id) <= 250
}

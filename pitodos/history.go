package pitodos

import (
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/provider"
)

const historyVersion = "todosync-history-1"

// A history is a source as it was last mirrored here. It tells a collected todo
// from one that was never made, and whose an unreadable file is. Everything
// else is in the todos themselves.
//
// Its file has a header line and a line for each item, of fields parted by
// tabs. No field holds a control character: names are quoted, texts are cleaned.
type history struct {
	kind         provider.Kind
	source, root string
	forgotten    bool
	// rows holds the items in order; todo is empty where an item never had one.
	// A row in state dropped is a todo that was locked when it was to be dropped.
	// One with reasonOverwritten was locked when its status was to be restored.
	rows []record
}

func historyName(kind provider.Kind, source, root string) string {
	return string(kind) + "-" + memory.Digest(source, root)
}

func (h *history) encode() []byte {
	out := make([]byte, 0, 128+128*len(h.rows))
	out = appendFields(out, historyVersion, string(h.kind), strconv.Quote(h.source), strconv.Quote(h.root), strconv.FormatBool(h.forgotten))
	for i := range h.rows {
		r := &h.rows[i]
		out = appendFields(out, r.todo, strconv.Itoa(r.number), string(r.state), strconv.Itoa(r.nth), r.sum, r.key, r.heading, r.alias, r.text)
		if r.reason != "" {
			out = appendFields(out[:len(out)-1], "", r.reason)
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

// parseHistory returns nil for a file that is damaged or of another version.
func parseHistory(data string) *history {
	data, complete := strings.CutSuffix(data, "\nend")
	first, rest, _ := strings.Cut(data, "\n")
	header := strings.Split(first, "\t")
	if !complete || len(header) != 5 || header[0] != historyVersion {
		return nil
	}
	h := &history{kind: provider.Kind(header[1]), forgotten: header[4] == "true"}
	h.source, _ = strconv.Unquote(header[2])
	h.root, _ = strconv.Unquote(header[3])
	h.rows = make([]record, 0, min(strings.Count(rest, "\n")+1, 1<<16))
	for line := range strings.Lines(rest) {
		var f [10]string
		line = strings.TrimSuffix(line, "\n")
		for i := range f {
			f[i], line, _ = strings.Cut(line, "\t")
		}
		number, err := strconv.Atoi(f[1])
		if err != nil || f[0] != "" && !isLockable(f[0]) {
			return nil
		}
		nth, _ := strconv.Atoi(f[3])
		h.rows = append(h.rows, record{
			kind: h.kind, source: h.source, root: h.root,
			todo: f[0], number: number, state: provider.State(f[2]), nth: nth, sum: f[4], key: f[5],
			heading: f[6], alias: f[7], text: f[8], reason: f[9],
		})
	}
	return h
}

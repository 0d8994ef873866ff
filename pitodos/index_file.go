package pitodos

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
	"unsafe"

	"github.com/todosync/todosync/provider"
)

// encode writes a header, a line for each group and history, and a checksum of all that.
func (x *index) encode() []byte {
	hex := func(n uint64) string { return strconv.FormatUint(n, 16) }
	out := appendFields(make([]byte, 0, x.savedSize+4096), indexVersion, hex(x.dirStamp))
	for g := range x.groups() {
		if g.line != "" {
			out = append(out, g.line...)
			continue
		}
		out = appendFields(out, "todos", hex(g.stamp), g.ids, hex(uint64(g.flags)),
			quoteIfNeeded(g.owner), quoteIfNeeded(string(g.kind)), quoteIfNeeded(g.source), quoteIfNeeded(g.root), strconv.FormatBool(g.hasBlock))
	}
	for name, h := range x.histories {
		out = appendFields(out, "history", hex(h.stamp), name, quoteIfNeeded(h.source), strconv.FormatBool(h.forgotten))
	}
	return fmt.Appendf(out, "%08x", crc32.ChecksumIEEE(out))
}

func quoteIfNeeded(s string) string {
	if strings.HasPrefix(s, `"`) || strings.Contains(s, "\t") || strings.Contains(s, "\n") {
		return strconv.Quote(s)
	}
	return s
}

func unquoteIfNeeded(s string) string {
	if strings.HasPrefix(s, `"`) {
		s, _ = strconv.Unquote(s)
	}
	return s
}

// parseIndex returns nil for a file that is damaged or of another version. The index
// shares memory with data, which the caller must not change afterwards.
func parseIndex(data []byte) *index {
	end := len(data) - 8
	if end < 0 || !bytes.HasPrefix(data, []byte(indexVersion+"\t")) {
		return nil
	}
	if string(data[end:]) != fmt.Sprintf("%08x", crc32.ChecksumIEEE(data[:end])) {
		return nil
	}
	text := unsafe.String(&data[0], end) // a copy would cost a third of the parsing
	x := newIndex(strings.Count(text, "\n"))
	x.savedSize = len(data)
	for whole := range strings.Lines(text) {
		var f [9]string
		line := strings.TrimSuffix(whole, "\n")
		for i := range f {
			f[i], line, _ = strings.Cut(line, "\t")
		}
		stamp, _ := strconv.ParseUint(f[1], 16, 64)
		switch f[0] {
		case indexVersion:
			x.dirStamp = stamp
		case "todos":
			flags, _ := strconv.ParseUint(f[3], 16, 64)
			o := origin{
				owner: unquoteIfNeeded(f[4]), kind: provider.Kind(unquoteIfNeeded(f[5])),
				source: unquoteIfNeeded(f[6]), root: unquoteIfNeeded(f[7]), hasBlock: f[8] == "true",
			}
			g := &group{origin: o, ids: f[2], stamp: stamp, flags: groupFlags(flags), line: whole}
			x.unread[o.owner] = append(x.unread[o.owner], g)
		case "history":
			x.histories[f[2]] = historySummary{stamp, unquoteIfNeeded(f[3]), f[4] == "true"}
		}
	}
	return x
}

func appendFields(out []byte, fields ...string) []byte {
	return append(append(out, strings.Join(fields, "\t")...), '\n')
}

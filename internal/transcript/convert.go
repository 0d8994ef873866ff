package transcript

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"github.com/todosync/todosync/internal/problem"
)

// headSize is how much of a transcript shows how it was saved.
const headSize = 4096

// Sniff reports whether the first bytes of a file look like JSON or JSON Lines,
// rather than like a plan or prose. One line may come first, such as an agent's
// banner or the end of a cut entry: as text, every marker in it would count.
func Sniff(head []byte) bool {
	decoded := decodeHead(head)
	first, rest, _ := strings.Cut(decoded, "\n")
	second, _, _ := strings.Cut(rest, "\n")
	isEntry := strings.HasPrefix(second, `{"`) && strings.Contains(second, `"type":`)
	isExport := strings.HasPrefix(strings.Join(strings.Fields(rest), ""), `{"info":{`)
	opensFence := strings.HasPrefix(first, "```") || strings.HasPrefix(first, "~~~")
	return startsAsJSON(decoded) || (isEntry || isExport) && !opensFence
}

func startsAsJSON(head string) bool {
	rest, inArray := strings.CutPrefix(head, "[")
	rest, inObject := strings.CutPrefix(strings.TrimSpace(rest), "{")
	rest = strings.TrimSpace(rest)
	if !inObject {
		return inArray && rest == "]"
	}
	return rest == "" || rest[0] == '"' || rest[0] == '}'
}

// decodeHead returns the first bytes as text, from the first that is not blank.
func decodeHead(head []byte) string {
	if order, ok := utf16Order(head); ok {
		head, _ = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(head)
	}
	return strings.TrimLeft(string(head), bom+" \t\r\n")
}

// utf16Order relies on JSON starting with an ASCII character.
func utf16Order(head []byte) (order unicode.Endianness, ok bool) {
	switch {
	case len(head) < 2:
	case head[0] == 0xFF && head[1] == 0xFE, head[0] != 0 && head[1] == 0:
		return unicode.LittleEndian, true
	case head[0] == 0xFE && head[1] == 0xFF, head[0] == 0 && head[1] != 0:
		return unicode.BigEndian, true
	}
	return order, false
}

// isDocument is true for JSON that is not one entry a line: an export, or
// entries that were indented, put in an array or ended with lone CRs.
func isDocument(head string) bool {
	first, _, _ := strings.Cut(head, "\n")
	first = strings.TrimSpace(first)
	return startsAsJSON(head) && (first == "{" || first[0] == '[' || strings.Contains(first, "\r") ||
		gjson.Get(first, "messages").IsArray())
}

// convert returns src as JSON Lines in UTF-8: src itself, or a copy in spools,
// which the caller closes.
func convert(src *source, spools *[2]spool) (*source, error) {
	head, err := src.head()
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("\x28\xB5\x2F\xFD")) || bytes.HasPrefix(head, []byte("\x1F\x8B")) {
		return nil, problem.New("it is compressed").Hint(`unpack it first, or pipe it from zstdcat or zcat to "todosync mirror -"`)
	}
	if order, ok := utf16Order(head); ok && Sniff(head) {
		decoded := unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(src.section(0, src.size))
		if _, err := io.Copy(&spools[0], decoded); err != nil {
			return nil, err
		}
		src = spools[0].source(src.ctx)
	}
	if isDocument(decodeHead(head)) {
		if err := splitDocument(src.section(0, src.size), &spools[1]); err != nil {
			return nil, err
		}
		src = spools[1].source(src.ctx)
	}
	return src, nil
}

func (src *source) head() ([]byte, error) {
	head := make([]byte, min(src.size, headSize))
	_, err := src.ReadAt(head, 0)
	return head, err
}

// splitDocument writes one line for each value in r, for each member of a
// top-level array, and for each of a top-level object's messages.
func splitDocument(r io.Reader, w io.Writer) error {
	c, lines := newCondenser(), bufio.NewWriterSize(w, bufferSize)
	c.reset(r)
	flush := func() error {
		if !gjson.ValidBytes(c.out) {
			return errSyntax
		}
		_, err := lines.Write(append(c.out, '\n'))
		c.out = c.out[:0]
		return err
	}
	element := func() error {
		c.out = c.out[:0]
		if err := c.value("", 1); err != nil {
			return err
		}
		return flush()
	}
	member := func() error {
		key, err := c.key()
		if err != nil {
			return err
		}
		if b, err := c.next(); err != nil {
			return err
		} else if key != "messages" || b != '[' {
			_ = c.in.UnreadByte()
			return c.value(key, 1)
		}
		c.out = append(c.out, "null}"...)
		if err := flush(); err != nil {
			return err
		}
		err = c.container('[', element)
		c.out = append(c.out[:0], `{"messages":null`...)
		return err
	}
	for {
		if more, err := c.more(); err != nil {
			return err
		} else if !more {
			return lines.Flush()
		}
		c.out = c.out[:0]
		b, err := c.next()
		switch {
		case err != nil:
		case b == '[':
			err = c.container(b, element)
		case b != '{':
			err = errSyntax
		default:
			if err = c.container(b, member); err == nil {
				err = flush()
			}
		}
		if err != nil {
			return err
		}
	}
}

// A spool holds a copy of a transcript, in a temporary file once it is large.
type spool struct {
	memory []byte
	file   *os.File
	size   int64

	lines, lineLength int
}

const spoolInMemory = 2 << 20

// Write refuses a line over the limit, so that an endless one fills no disk.
func (s *spool) Write(p []byte) (int, error) {
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		s.lines, s.lineLength = s.lines+bytes.Count(p, []byte("\n")), len(p)-i-1
	} else if s.lineLength += len(p); s.lineLength > maxLine+len("\r") {
		return 0, lineTooLong(s.lines + 1)
	}
	s.size += int64(len(p))
	if s.size <= spoolInMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	var err error
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "todosync-"); err == nil {
			// Where an open file can be removed, not even a kill leaves it behind.
			_ = os.Remove(s.file.Name())
			_, err = s.file.Write(s.memory)
		}
	}
	if err == nil {
		_, err = s.file.Write(p)
	}
	if err != nil {
		return 0, problem.New("cannot copy it to a temporary file: %w", err).Hint("set TMPDIR to a writable directory with free space")
	}
	return len(p), nil
}

func (s *spool) source(ctx context.Context) *source {
	if s.file != nil {
		return &source{ctx: ctx, data: s.file, size: s.size}
	}
	return &source{ctx: ctx, data: bytes.NewReader(s.memory), size: s.size}
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

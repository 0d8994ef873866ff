package transcript

import (
	"bufio"
	"bytes"
	"io"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// convert returns the input as JSON Lines in UTF-8: itself, or a copy in spools,
// which the caller closes.
func convert(in *Lines, spools *[2]spool) (*Lines, error) {
	head, err := in.head()
	if err != nil {
		return nil, err
	}
	if bytes.HasPrefix(head, []byte("\x28\xB5\x2F\xFD")) || bytes.HasPrefix(head, []byte("\x1F\x8B")) {
		return nil, problem.New("it is compressed").Hint(`unpack it first, or pipe it from zstdcat or zcat to "todosync mirror -"`)
	}
	if text.IsUTF16(head) && Sniff(head) {
		if _, err := io.Copy(&spools[0], text.NewReader(in.section(0, in.size))); err != nil {
			return nil, err
		}
		in = spools[0].contents(in.ctx)
	}
	if isDocument(decodeHead(head)) {
		if err := splitDocument(in.section(0, in.size), &spools[1]); err != nil {
			return nil, err
		}
		in = spools[1].contents(in.ctx)
	}
	return in, nil
}

func (in *Lines) head() ([]byte, error) {
	head := make([]byte, min(in.size, headSize))
	_, err := in.ReadAt(head, 0)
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

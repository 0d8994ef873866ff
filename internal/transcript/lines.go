package transcript

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

const (
	maxLine = 64 << 20
	// bufferSize is also the length from which a line is condensed.
	bufferSize = 64 << 10
	bom        = "\uFEFF"
)

var errShrank = errors.New("it was cut short while it was being read")

func lineTooLong(number int) error {
	return problem.New("line %d is too long: %w of %d MiB", number, disk.ErrTooLarge, maxLine>>20).
		Hint("mirror a copy of the transcript in which that line is shorter")
}

// Lines is the input as JSON Lines in UTF-8, of a fixed size.
type Lines struct {
	ctx  context.Context
	data io.ReaderAt
	size int64

	// Buffers are kept from one pass to the next, so passes cannot nest.
	buffer    []byte
	lines     *bufio.Reader
	condenser *condenser
}

// ReadAt fails once the context is done, which ends every pass.
func (in *Lines) ReadAt(p []byte, offset int64) (int, error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := in.data.ReadAt(p, offset)
	if n == len(p) {
		return n, nil
	}
	if errors.Is(err, io.EOF) {
		err = errShrank
	}
	return n, err
}

// Size returns the length of the input in bytes.
func (in *Lines) Size() int64 { return in.size }

func (in *Lines) section(start, end int64) io.Reader {
	return io.NewSectionReader(in, start, end-start)
}

// A Line is one line of the input, trimmed, and condensed if it was long.
type Line struct {
	Text       string
	Start, End int64 // End is past the line break
	finished   bool  // it has a line break
}

// Entry reports false unless the line is a JSON object.
func (l Line) Entry() (Entry, bool) {
	if !strings.HasPrefix(l.Text, "{") || !gjson.Valid(l.Text) {
		return Entry{}, false
	}
	return Entry{Result: gjson.Result{Type: gjson.JSON, Raw: l.Text}, Start: l.Start}, true
}

// load makes a line from its bytes, which are needed only if it is short.
func (in *Lines) load(raw []byte, start, end int64, finished bool) (Line, error) {
	if end-start > maxLine+int64(len("\r\n")) {
		return Line{}, in.tooLong(start)
	}
	if end-start > bufferSize {
		if in.condenser == nil {
			in.condenser = newCondenser()
		}
		var err error
		if raw, err = in.condenser.line(in.section(start, end)); errors.Is(err, errSyntax) {
			raw = []byte("?")
		} else if err != nil {
			return Line{}, err
		}
	}
	raw = bytes.TrimSpace(bytes.TrimPrefix(raw, []byte(bom)))
	l := Line{Text: string(raw), Start: start, End: end, finished: finished}
	if !utf8.Valid(raw) {
		if decoded, err := text.Decode(raw); err == nil {
			l.Text = strings.ToValidUTF8(decoded.Text, "\uFFFD")
		}
	}
	return l, nil
}

func (in *Lines) tooLong(start int64) error {
	number, chunk := 1, make([]byte, bufferSize)
	for r := in.section(0, start); ; {
		n, err := r.Read(chunk)
		number += bytes.Count(chunk[:n], []byte("\n"))
		if err != nil {
			return lineTooLong(number)
		}
	}
}

// forward visits the lines from an offset on, until visit returns false.
func (in *Lines) forward(from int64, visit func(Line) bool) error {
	if in.lines == nil {
		in.lines = bufio.NewReaderSize(nil, bufferSize+1)
	}
	in.lines.Reset(in.section(from, in.size))
	for start := from; start < in.size; {
		raw, err := in.lines.ReadSlice('\n')
		end := start + int64(len(raw))
		for errors.Is(err, bufio.ErrBufferFull) {
			if end-start > maxLine+bufferSize {
				return in.tooLong(start)
			}
			raw, err = in.lines.ReadSlice('\n')
			end += int64(len(raw))
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		l, err := in.load(raw, start, end, err == nil)
		if err != nil || !visit(l) {
			return err
		}
		start = end
	}
	return nil
}

// Entries visits every JSON object in the input.
func (in *Lines) Entries(visit func(Entry)) error {
	return in.forward(0, func(l Line) bool {
		if e, ok := l.Entry(); ok {
			visit(e)
		}
		return true
	})
}

// Backward visits the lines that start at or after floor, last first, until
// visit returns false.
func (in *Lines) Backward(floor int64, visit func(Line) bool) error {
	if in.buffer == nil {
		in.buffer = make([]byte, bufferSize+1)
	}
	var window []byte // the bytes from base on
	var base int64
	fill := func(end int64) error {
		base = max(0, end-int64(len(in.buffer)))
		window = in.buffer[:end-base]
		_, err := in.ReadAt(window, base)
		return err
	}
	base = in.size
	for end := in.size; end > floor; {
		// A line's own last byte is not the break that comes before it.
		breakBefore := func() int { return bytes.LastIndexByte(window[:max(0, min(end-1-base, int64(len(window))))], '\n') }
		i := breakBefore()
		for next := end; i < 0 && base > 0; next = base {
			if end-next > maxLine+bufferSize {
				break
			}
			if err := fill(next); err != nil {
				return err
			}
			if bytes.IndexByte(window, '\n') >= 0 { // much faster than looking from the end
				i = breakBefore()
			}
		}
		start := base + int64(i) + 1
		if start < floor {
			return nil
		}
		l, err := in.load(window[i+1:min(end-base, int64(len(window)))], start, end, true)
		if err != nil || !visit(l) {
			return err
		}
		end = start
	}
	return nil
}

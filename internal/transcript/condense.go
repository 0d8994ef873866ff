package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// A condenser keeps roomyLimit bytes of a value that is neither a list nor a plan.
const (
	roomyLimit = 1 << 20
	tightLimit = 256 // once the output is past twice roomyLimit
	maxDepth   = 200
	// cutMargin is more than the bytes by which a cut string falls short of its limit.
	cutMargin = 64
	ellipsis  = "..." // ends a string that was cut
)

var errSyntax = errors.New("it is cut short, or is not valid JSON")

// keptWhole is true for the keys that hold a list or a plan.
func keptWhole(key string) bool {
	switch key {
	case "tasks", "todos", "newTodos", "phases", "plan", "approvedPlan", "planContent":
		return true
	}
	return false
}

// isLookedInto is true for the keys of the containers that some reader looks into.
func isLookedInto(key string) bool {
	switch key {
	case "", "message", "content", "details", "data", "model", "toolsAdded", "toolsRemoved", "nestedCalls", "calls",
		"input", "toolUseResult", "tool_use_result", "task", "payload", "item",
		"$set", "messages", "toolCalls", "args", "info", "parts", "state", "metadata":
		return true
	}
	return false
}

// A condenser copies JSON from a stream and leaves out the bulk: images, file
// contents and command output. The JSON libraries all hold a whole string in
// memory, and a line may have one of 64 MiB. A long string is cut, keeping its
// markers; a large container that no reader looks into becomes null. It checks
// only what it must to find its way, so its output still needs validating.
type condenser struct {
	in  *bufio.Reader
	out []byte
}

func newCondenser() *condenser { return &condenser{in: bufio.NewReaderSize(nil, bufferSize)} }

func (c *condenser) reset(r io.Reader) {
	c.in.Reset(r)
	c.out = c.out[:0]
	if head, _ := c.in.Peek(len(bom)); string(head) == bom {
		_, _ = c.in.Discard(len(bom))
	}
}

// line condenses the only value in r. The result is valid until the next call.
func (c *condenser) line(r io.Reader) ([]byte, error) {
	c.reset(r)
	if more, err := c.more(); !more {
		return nil, err
	}
	if err := c.value("", 0); err != nil {
		return nil, err
	}
	more, err := c.more()
	if more {
		err = errSyntax
	}
	return c.out, err
}

// more skips white space, and reports whether anything follows.
func (c *condenser) more() (bool, error) {
	for {
		b, err := c.in.ReadByte()
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return true, c.in.UnreadByte()
		}
	}
}

// next consumes the next byte that is not white space.
func (c *condenser) next() (byte, error) {
	if more, err := c.more(); err != nil {
		return 0, err
	} else if !more {
		return 0, errSyntax
	}
	return c.in.ReadByte()
}

func (c *condenser) value(key string, depth int) error {
	limit := roomyLimit
	switch {
	case len(c.out) > maxLine:
		return errSyntax
	case keptWhole(key):
		limit = maxLine
	case len(c.out) > 2*roomyLimit:
		limit = tightLimit
	}
	b, err := c.next()
	switch {
	case err != nil:
		return err
	case b == '"':
		return c.string(limit, key == "text" || key == "content")
	case b != '{' && b != '[':
		return c.literal(b)
	case !isLookedInto(key) || depth > maxDepth:
		return c.opaque(b, limit)
	case b == '[':
		return c.container(b, func() error { return c.element(key, depth+1) })
	}
	return c.container(b, func() error {
		key, err := c.key()
		if err != nil {
			return err
		}
		return c.value(key, depth+1)
	})
}

// element copies a member of an array. Once the output is large, a content
// block that holds no call, result or marker becomes 0.
func (c *condenser) element(key string, depth int) error {
	start := len(c.out)
	err := c.value(key, depth)
	if key == "content" && start > 2*roomyLimit {
		block := c.out[start:]
		if !strings.HasPrefix(gjson.GetBytes(block, "type").Str, "tool") && !mayHoldMarker(block) {
			c.out = append(c.out[:start], '0')
		}
	}
	return err
}

// container copies brackets and commas, and calls member for what is between.
func (c *condenser) container(opening byte, member func() error) error {
	closing := opening + 2 // in ASCII, ']' is '['+2 and '}' is '{'+2
	c.out = append(c.out, opening)
	b, err := c.next()
	if err == nil && b != closing {
		_ = c.in.UnreadByte()
		for err = member(); err == nil; err = member() {
			if b, err = c.next(); err != nil || b != ',' {
				break
			}
			c.out = append(c.out, b)
		}
	}
	if err == nil && b != closing {
		err = errSyntax
	}
	c.out = append(c.out, closing)
	return err
}

// key copies a member's name and its colon.
func (c *condenser) key() (string, error) {
	expect := func(wanted byte) error {
		b, err := c.next()
		if err == nil && b != wanted {
			return errSyntax
		}
		return err
	}
	start := len(c.out)
	if err := expect('"'); err != nil {
		return "", err
	}
	if err := c.string(tightLimit, false); err != nil {
		return "", err
	}
	key := string(c.out[start+1 : len(c.out)-1])
	c.out = append(c.out, ':')
	return key, expect(':')
}

func (c *condenser) literal(b byte) error {
	for length := 0; length < tightLimit; length++ {
		c.out = append(c.out, b)
		var err error
		if b, err = c.in.ReadByte(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if strings.IndexByte(",]} \t\r\n", b) >= 0 {
			return c.in.UnreadByte()
		}
	}
	return errSyntax
}

// opaque copies a container as it is, or writes null if it is too large.
func (c *condenser) opaque(b byte, limit int) error {
	start, omitted := len(c.out), false
	for depth := 0; ; {
		var err error
		switch b {
		case '"':
			err = c.string(limit, false)
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if b != '"' {
			c.out = append(c.out, b)
		}
		omitted = omitted || depth > maxDepth || len(c.out)-start > limit-cutMargin
		if omitted {
			c.out, limit = append(c.out[:start], "null"...), tightLimit
		}
		if err != nil || depth == 0 {
			return err
		}
		if b, err = c.next(); err != nil {
			return err
		}
	}
}

// string copies a string whose opening quote has been read, up to about limit
// bytes. Prose that is cut ends with all its markers, for splitCutText.
func (c *condenser) string(limit int, prose bool) error {
	c.out = append(c.out, '"')
	start, cut := len(c.out), -1
	var scanner markerScanner
	for escaped, closed := false, false; !closed; {
		chunk, err := c.in.ReadSlice('"')
		if errors.Is(err, io.EOF) {
			return errSyntax
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if err != nil {
			escaped = endsInEscape(chunk, escaped) // the buffer was full before a quote came
		} else {
			closed = !endsInEscape(chunk[:len(chunk)-1], escaped)
			escaped = false
		}
		if closed {
			chunk = chunk[:len(chunk)-1]
		}
		c.out = append(c.out, chunk...)
		// Once the string is cut, what follows the cut is gathered, scanned for markers and dropped.
		scanFrom := cut
		if cut < 0 && len(c.out)-start > limit {
			cut, scanFrom = start+cleanCut(c.out[start:start+limit]), start
		} else if cut < 0 || !closed && len(c.out)-cut < bufferSize {
			continue
		}
		if prose {
			scanner.write(c.out[scanFrom:])
		}
		c.out = c.out[:cut]
	}
	if cut >= 0 {
		c.out = scanner.appendFound(append(c.out, ellipsis...))
	}
	c.out = append(c.out, '"')
	return nil
}

// endsInEscape reports whether the byte after chunk is escaped, given whether
// chunk's first byte was.
func endsInEscape(chunk []byte, escaped bool) bool {
	backslashes := len(chunk) - len(bytes.TrimRight(chunk, `\`))
	return (backslashes%2 == 1) != (escaped && backslashes == len(chunk))
}

// cleanCut returns a length at which a string's bytes end in neither half an
// escape nor half a character.
func cleanCut(s []byte) int {
	const longestEscape = len(`\u0000`)
	end := len(s) - 1
	for end > len(s)-utf8.UTFMax && !utf8.RuneStart(s[end]) {
		end--
	}
	if i := bytes.LastIndexByte(s[:end], '\\'); i >= 0 && end-i < longestEscape {
		return len(bytes.TrimRight(s[:i], `\`))
	}
	return end
}

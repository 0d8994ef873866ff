package text

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// BOM is the byte order mark, as UTF-8.
const BOM = "\uFEFF"

var errBinary = errors.New("it is binary, not text")

var (
	// UTF-8 passes through unchanged, so that a stray byte in it is kept.
	utf8Bytes = encoding.Nop
	utf16LE   = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16BE   = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
)

// A File is decoded text that can be edited without re-encoding the rest.
type File struct {
	// Text is the content as UTF-8, without a byte order mark.
	Text string

	raw      []byte
	bomSize  int
	encoding encoding.Encoding
}

// Decode reads UTF-8, UTF-16 or Windows-1252.
func Decode(raw []byte) (File, error) {
	f := File{raw: raw}
	f.encoding, f.bomSize = unicodeEncoding(raw)
	body := raw[f.bomSize:]
	if f.encoding != utf8Bytes {
		body = body[:len(body)&^1] // half a UTF-16 unit is no character
	} else if f.bomSize == 0 && !mostlyUTF8(body) {
		f.encoding = charmap.Windows1252
	}
	if f.encoding != utf8Bytes {
		body, _ = f.encoding.NewDecoder().Bytes(body) // these decoders replace what they cannot read
	}
	if bytes.IndexByte(body, 0) >= 0 {
		return File{}, errBinary
	}
	f.Text = string(body)
	return f, nil
}

// NewReader is for input too large to [Decode]. It turns UTF-16 into UTF-8 and
// removes a byte order mark. It passes other bytes on, since their first few do
// not tell UTF-8 from Windows-1252.
func NewReader(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(4)
	enc, bomSize := unicodeEncoding(head)
	if err != nil && !errors.Is(err, io.EOF) {
		return failedReader{err}
	}
	_, _ = buffered.Discard(bomSize)
	return enc.NewDecoder().Reader(buffered)
}

type failedReader struct{ err error }

func (r failedReader) Read([]byte) (int, error) { return 0, r.err }

// IsUTF16 reports whether input that begins with head is UTF-16.
func IsUTF16(head []byte) bool {
	enc, _ := unicodeEncoding(head)
	return enc != utf8Bytes
}

// unicodeEncoding goes by the byte order mark. unicode.BOMOverride does the same
// but hides its choice, which an edit needs in order to write in that encoding.
func unicodeEncoding(head []byte) (enc encoding.Encoding, bomSize int) {
	switch {
	case bytes.HasPrefix(head, []byte(BOM)):
		return utf8Bytes, len(BOM)
	case bytes.HasPrefix(head, []byte{0xFF, 0xFE}):
		return utf16LE, 2
	case bytes.HasPrefix(head, []byte{0xFE, 0xFF}):
		return utf16BE, 2
	}
	return unmarkedEncoding(head), 0
}

// HasBOM reports whether the file began with a byte order mark.
func (f File) HasBOM() bool { return f.bomSize > 0 }

// IsWindows1252 reports whether the file was read as Windows-1252 because it is
// not UTF-8. If it has another encoding, its letters outside ASCII are garbled.
func (f File) IsWindows1252() bool { return f.encoding == charmap.Windows1252 }

// CanHold reports whether the file's encoding has every character of s.
func (f File) CanHold(s string) bool {
	_, err := f.encoding.NewEncoder().String(s)
	return err == nil
}

// An Edit replaces Text[Start:End] with text that the file can hold.
type Edit struct {
	Start, End int
	New        string
}

// Apply returns the file's bytes with the edits made and every other byte as
// it was. The edits must be in order and must not overlap.
func (f File) Apply(edits []Edit) []byte {
	decoder, encoder := f.encoding.NewDecoder(), encoding.ReplaceUnsupported(f.encoding.NewEncoder())
	rest, scratch := f.raw[f.bomSize:], make([]byte, len(f.Text))
	// take cuts from rest the bytes that decode to size bytes of text: a decoder
	// stops when its output is full, and says how much it has read.
	take := func(size int) []byte {
		_, read, _ := decoder.Transform(scratch[:size], rest, true)
		taken := rest[:read]
		rest = rest[read:]
		return taken
	}
	out := append(make([]byte, 0, len(f.raw)+len(edits)), f.raw[:f.bomSize]...)
	reached := 0
	for _, e := range edits {
		out = append(out, take(e.Start-reached)...)
		encoded, _ := encoder.String(e.New)
		out = append(out, encoded...)
		take(e.End - e.Start)
		reached = e.End
	}
	return append(out, rest...)
}

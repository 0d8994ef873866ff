package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

var errBinary = errors.New("it is binary, not text")

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// A File is decoded text that can be edited without re-encoding the rest.
type File struct {
	// Text is the content as UTF-8, without a byte order mark.
	Text string

	raw     []byte
	bomSize int
	utf16   byteOrder
	legacy  bool // Windows-1252
}

// Decode reads UTF-8, UTF-16 or Windows-1252.
func Decode(raw []byte) (File, error) {
	f := File{raw: raw}
	f.utf16, f.bomSize = detect(raw)
	body := raw[f.bomSize:]
	switch {
	case f.utf16 != nil:
		units := make([]uint16, len(body)/2)
		for i := range units {
			units[i] = f.utf16.Uint16(body[2*i:])
		}
		f.Text = string(utf16.Decode(units))
	case utf8.Valid(body) || f.bomSize > 0 || mostlyUTF8(body):
		f.Text = string(body)
	default:
		f.legacy, f.Text = true, decodeWindows1252(body)
	}
	if strings.IndexByte(f.Text, 0) >= 0 {
		return File{}, errBinary
	}
	return f, nil
}

func decodeWindows1252(data []byte) string {
	size := 0
	for _, b := range data {
		size += utf8.RuneLen(charmap.Windows1252.DecodeByte(b))
	}
	var out strings.Builder
	out.Grow(size)
	for _, b := range data {
		out.WriteRune(charmap.Windows1252.DecodeByte(b))
	}
	return out.String()
}

// IsUTF16 reports whether a file that begins with head is UTF-16, and in which
// byte order. It is for files too large to [Decode].
func IsUTF16(head []byte) (is, bigEndian bool) {
	order, _ := detect(head)
	return order != nil, order == binary.BigEndian
}

func detect(raw []byte) (order byteOrder, bomSize int) {
	switch {
	case bytes.HasPrefix(raw, []byte{0xEF, 0xBB, 0xBF}):
		return nil, 3
	case bytes.HasPrefix(raw, []byte{0xFF, 0xFE}):
		return binary.LittleEndian, 2
	case bytes.HasPrefix(raw, []byte{0xFE, 0xFF}):
		return binary.BigEndian, 2
	// Without a mark, UTF-16 shows in Markdown's or JSON's first two ASCII characters.
	case len(raw) >= 4 && raw[0] != 0 && raw[1] == 0 && raw[2] != 0 && raw[3] == 0:
		return binary.LittleEndian, 0
	case len(raw) >= 4 && raw[0] == 0 && raw[1] != 0 && raw[2] == 0 && raw[3] != 0:
		return binary.BigEndian, 0
	}
	return nil, 0
}

// mostlyUTF8 keeps one stray byte from changing every accented word in a file.
func mostlyUTF8(data []byte) bool {
	balance := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
		data = data[size:]
	}
	return balance >= 0
}

// HasBOM reports whether the file began with a byte order mark.
func (f File) HasBOM() bool { return f.bomSize > 0 }

// An Edit replaces Text[Start:End] with text that is ASCII or from the same file.
type Edit struct {
	Start, End int
	New        string
}

// Apply returns the file's bytes with the edits made and every other byte as
// it was. The edits must be in order and must not overlap.
func (f File) Apply(edits []Edit) []byte {
	out := make([]byte, 0, len(f.raw)+len(edits))
	copied, rawPos, textPos := 0, f.bomSize, 0
	for _, e := range edits {
		rawPos += f.encodedSize(f.Text[textPos:e.Start])
		out = append(out, f.raw[copied:rawPos]...)
		out = f.appendEncoded(out, e.New)
		rawPos += f.encodedSize(f.Text[e.Start:e.End])
		copied, textPos = rawPos, e.End
	}
	return append(out, f.raw[copied:]...)
}

func (f File) appendEncoded(out []byte, s string) []byte {
	switch {
	case f.legacy:
		for _, r := range s {
			c, _ := charmap.Windows1252.EncodeRune(r)
			out = append(out, c)
		}
	case f.utf16 != nil:
		for _, unit := range utf16.Encode([]rune(s)) {
			out = f.utf16.AppendUint16(out, unit)
		}
	default:
		out = append(out, s...)
	}
	return out
}

func (f File) encodedSize(s string) int {
	switch {
	case f.legacy:
		return utf8.RuneCountInString(s)
	case f.utf16 == nil:
		return len(s)
	}
	size := 0
	for _, r := range s {
		size += 2 * utf16.RuneLen(r)
	}
	return size
}

package text

import (
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"
	"testing/iotest"
)

func TestDecodeAndApply(t *testing.T) {
	for _, c := range []struct{ name, raw, text string }{
		{"UTF-8", "é?", "é?"},
		{"BOM", "\xEF\xBB\xBFé?", "é?"},
		{"one stray byte", "é\xFF?", "é\xFF?"},
		{"Windows-1252", "\xE9 \x80\x81?", "é €\uFFFD?"},
		{"surrogate pair", "\xFF\xFE\x3C\xD8\x89\xDF?\x00", "🎉?"},
		{"lone surrogate and odd length", "\xFE\xFF\xD8\x3C\x00?\x01", "\uFFFD?"},
		{"two low surrogates", "\xFE\xFF\xDC\x00\xDC\x00\x00?\x01", "\uFFFD?"},
		{"UTF-16BE without BOM", "\x00a\x00?", "a?"},
	} {
		f, err := Decode([]byte(c.raw))
		if err != nil || f.Text != c.text {
			t.Errorf("%s: decoded %q (%v), want %q", c.name, f.Text, err, c.text)
			continue
		}
		got := f.Apply([]Edit{{Start: len(f.Text) - 1, End: len(f.Text), New: "!"}})
		if want := strings.Replace(c.raw, "?", "!", 1); string(got) != want {
			t.Errorf("%s: edited to %q, want %q", c.name, got, want)
		}
	}
	if _, err := Decode([]byte("PK\x03\x04\x00\x00")); !errors.Is(err, errBinary) {
		t.Errorf("an archive gives %v", err)
	}
}

func TestNewReader(t *testing.T) {
	for raw, want := range map[string]string{
		"": "", "a": "a", "\xEF\xBB\xBFé": "é", "\xE9": "\xE9", "\xFF\xFE\xE9\x00": "é", "\x00a\x00b": "ab",
	} {
		if got, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(raw)))); err != nil || string(got) != want {
			t.Errorf("%q reads as %q (%v), want %q", raw, got, err, want)
		}
	}
	if _, err := io.ReadAll(NewReader(iotest.TimeoutReader(strings.NewReader("a")))); !errors.Is(err, iotest.ErrTimeout) {
		t.Errorf("a failed read gives %v", err)
	}
}

// FuzzApply replaces each bracket, and checks that just those bytes changed.
func FuzzApply(f *testing.F) {
	for _, raw := range []string{"é\xFF[a[", "\xE9\x81[", "\xFF\xFE\x00\xDC\x00\xDC[\x00\x3C\xD8[\x00\x01"} {
		f.Add([]byte(raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		file, err := Decode(raw)
		if err != nil {
			return
		}
		var edits []Edit
		for i := range len(file.Text) {
			if file.Text[i] == '[' {
				edits = append(edits, Edit{Start: i, End: i + 1, New: "("})
			}
		}
		got := file.Apply(edits)
		edited, _ := Decode(got)
		if edited.Text != strings.ReplaceAll(file.Text, "[", "(") ||
			strings.ReplaceAll(string(got), "[", "(") != strings.ReplaceAll(string(raw), "[", "(") {
			t.Fatalf("%q became %q", raw, got)
		}
	})
}

func TestDisplay(t *testing.T) {
	for _, c := range [][2]string{
		{Line("a\tb\nc\u2028d"), "a b c d"},
		{Line("\x1b[2J\u009b\x7f\u202E\xFFé"), "\uFFFD[2J\uFFFD\uFFFD\uFFFD\uFFFDé"},
		{Lines("a\r\n\tb\rc\a"), "a\n\tb\nc\uFFFD"},
		{Trim("\uFEFF\u00A0a\u0085 "), "a\u0085"},
		{Shorten("ééé", 3), "ééé"},
		{Shorten("éééé", 3), "éé…"},
		{Shorten("ab", 1), "…"},
		{ShellWord("docs/計画.md"), "docs/計画.md"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestShellWordSurvivesAShell(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	for _, word := range []string{"", "my plan.md", "it's", "$HOME", "`date`", `"a\b"`, "*", "~", "a;b"} {
		out, err := exec.Command("sh", "-c", "printf '<%s>' "+ShellWord(word)).Output()
		if err != nil || string(out) != "<"+word+">" {
			t.Errorf("%q arrived as %s (%v)", word, out, err)
		}
	}
}

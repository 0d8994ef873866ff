package text

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

func TestDecodeAndApply(t *testing.T) {
	for _, c := range []struct{ name, raw, text string }{
		{"UTF-8", "é?", "é?"},
		{"BOM", "\xEF\xBB\xBFé?", "é?"},
		{"one stray byte", "é\xFF?", "é\xFF?"},
		{"Windows-1252", "\xE9 \x80\x81?", "é €\uFFFD?"},
		{"surrogate pair", "\xFF\xFE\x3C\xD8\x89\xDF?\x00", "🎉?"},
		{"lone surrogate and odd length", "\xFE\xFF\xD8\x3C\x00?\x01", "\uFFFD?"},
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

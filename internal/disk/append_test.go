package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAppendKeepsWhatIsThere(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	for _, line := range []string{"the first\n", "second\n"} {
		if err := (Files{}).Append(path, []byte(line)); err != nil {
			t.Fatal(err)
		}
	}
	if data, _ := os.ReadFile(path); string(data) != "the first\nsecond\n" {
		t.Errorf("the file holds %q", data)
	}
}

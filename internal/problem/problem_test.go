package problem

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestHintAndUsageSurviveWrapping(t *testing.T) {
	inner := New("no step: %w", fs.ErrNotExist).Hint("inner")
	wrapped := fmt.Errorf("done: %w", Usage(inner))
	if HintOf(wrapped) != "inner" || !IsUsage(wrapped) || !errors.Is(wrapped, fs.ErrNotExist) {
		t.Errorf("%v has the hint %q, and usage is %v", wrapped, HintOf(wrapped), IsUsage(wrapped))
	}
	if hint := HintOf(New("%w", inner).Hint("outer")); hint != "outer" {
		t.Errorf("the hint is %q, want the outermost", hint)
	}
	if HintOf(nil) != "" || IsUsage(inner) {
		t.Error("a hint or a usage mark came from nowhere")
	}
}

func TestFile(t *testing.T) {
	for _, c := range []struct {
		err, cause error
		hint       string
	}{
		{&fs.PathError{Op: "open", Path: "/long/path", Err: fs.ErrNotExist}, fs.ErrNotExist, "check the path"},
		{&os.LinkError{Op: "rename", Old: "temp", New: "new", Err: fs.ErrPermission}, fs.ErrPermission, "permissions"},
		{syscall.ENOSPC, syscall.ENOSPC, "disk space"},
		{New("%w", fs.ErrClosed).Hint("100%% mine"), fs.ErrClosed, "100% mine"},
	} {
		err := File("write", "PLAN.md", c.err)
		if err.Error() != "cannot write PLAN.md: "+c.cause.Error() || !errors.Is(err, c.cause) || !strings.Contains(HintOf(err), c.hint) {
			t.Errorf("%v became %q with the hint %q", c.err, err, HintOf(err))
		}
	}
}

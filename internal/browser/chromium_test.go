//go:build unix

package browser

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/todosync/todosync/internal/testkit"
)

// chromium is the one browser that all tests share.
var chromium struct {
	once      sync.Once
	ctx       context.Context
	err       error
	stop      func()
	binaryDir string
}

// TestMain stands in for testkit.Main, which would exit before the browser's profile is removed.
func TestMain(m *testing.M) {
	m.Run()
	if chromium.stop != nil {
		chromium.stop()
		_ = os.RemoveAll(chromium.binaryDir)
	}
}

func findChromium(t testing.TB) string {
	t.Helper()
	if os.Getenv("TODOSYNC_TEST_NO_AGENTS") != "" {
		t.Skip("TODOSYNC_TEST_NO_AGENTS is set")
	}
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	if chosen := os.Getenv("TODOSYNC_TEST_CHROMIUM"); chosen != "" {
		names = []string{chosen}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	testkit.Missing(t, "Chromium, on PATH or named by TODOSYNC_TEST_CHROMIUM")
	return ""
}

// needChromium starts the browser, once.
func needChromium(t testing.TB) {
	t.Helper()
	path := findChromium(t)
	binary := testkit.Binary(t)
	chromium.once.Do(func() {
		allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(path), chromedp.DisableGPU,
			chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium has no sandbox for root, and would not start
			chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("disable-sync", true), chromedp.Flag("disable-quic", true), chromedp.Flag("no-proxy-server", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		)...)
		chromium.ctx, _ = chromedp.NewContext(allocator)
		chromium.stop = func() {
			_ = chromedp.Cancel(chromium.ctx)
			stop()
		}
		chromium.binaryDir, chromium.err = filepath.Dir(binary), chromedp.Do(chromium.ctx)
	})
	if chromium.err != nil {
		t.Fatal(chromium.err)
	}
}

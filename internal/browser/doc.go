// Package browser tests and times the web panel in real Chromium, against the built binary.
// It uses the Chromium that TODOSYNC_TEST_CHROMIUM names, else one on PATH, and downloads none.
package browser

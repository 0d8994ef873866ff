// Package web serves the panel to a browser: read-only, on loopback, and only to
// those who know its token. Whatever users wrote reaches the page as text or as
// cleaned Markdown, and the page may load nothing from elsewhere.
package web

import (
	"context"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/view"
)

//go:embed page
var files embed.FS

// A Project is where the panel's content comes from.
type Project struct {
	// Watch calls show now and after every change, until ctx ends.
	Watch func(ctx context.Context, show func(*view.Board)) error
	// History returns the journal's entries on a plan's step. It may be called during Watch.
	History func(ctx context.Context, plan string, step int) ([]view.Entry, error)
}

// URL returns the panel's address on a listener.
func URL(listener net.Listener, token string) string {
	return "http://" + listener.Addr().String() + "/" + token + "/"
}

// Serve answers requests on a loopback listener until ctx ends.
func Serve(ctx context.Context, listener net.Listener, token string, project Project) error {
	p := &panel{feed: newFeed(ctx, project.Watch), history: project.History, markdown: newMarkdown()}
	server := &http.Server{
		Handler:           admit(listener.Addr().(*net.TCPAddr).Port, token, p.routes()),
		ReadHeaderTimeout: 10 * time.Second,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// admit refuses a foreign Host, which is how a web page would reach loopback under a name of its own.
// The token is the path's first part, since a cookie would be sent to every other port too.
func admit(port int, token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": contentPolicy, "X-Content-Type-Options": "nosniff", "Referrer-Policy": "no-referrer",
			"Cross-Origin-Resource-Policy": "same-origin", "Cache-Control": "no-store", "X-DNS-Prefetch-Control": "off",
		} {
			w.Header().Set(name, value)
		}
		host := strings.TrimSuffix(strings.ToLower(r.Host), ":"+strconv.Itoa(port))
		given, _, hasSlash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch {
		case host != "127.0.0.1" && host != "localhost":
			http.Error(w, "todosync answers only under 127.0.0.1 or localhost", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1:
			http.Error(w, `open the whole address that "todosync serve" has printed`, http.StatusForbidden)
		case !hasSlash:
			http.Redirect(w, r, "/"+token+"/", http.StatusFound)
		default:
			http.StripPrefix("/"+token, next).ServeHTTP(w, r)
		}
	})
}

type panel struct {
	feed     *feed
	history  func(context.Context, string, int) ([]view.Entry, error)
	markdown *markdown
}

func (p *panel) routes() http.Handler {
	page, _ := fs.Sub(files, "page")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.HandleFunc("GET /events", p.serveEvents)
	mux.HandleFunc("GET /source", p.serveSource)
	mux.HandleFunc("GET /history", p.serveHistory)
	mux.HandleFunc("GET /search", p.serveSearch)
	return mux
}

// serveEvents sends the overview now and after every change. A slow page skips to the newest.
func (p *panel) serveEvents(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	defer p.feed.join()()
	for {
		shown, changed := p.feed.newest()
		if shown != nil {
			if _, err := w.Write([]byte("data: " + string(shown.overview) + "\n\n")); err != nil {
				return
			}
		}
		_ = http.NewResponseController(w).Flush() // a failure ends the request's context
		select {
		case <-changed:
		case <-r.Context().Done():
			return
		}
	}
}

// sourceOf answers the request itself, and returns nil, if the panel does not show the source that it names.
func (p *panel) sourceOf(w http.ResponseWriter, r *http.Request) *source {
	s := p.feed.await(r.Context()).sources[r.URL.Query().Get("key")]
	if s == nil {
		answerNothing(w)
	}
	return s
}

func (p *panel) serveSource(w http.ResponseWriter, r *http.Request) {
	if s := p.sourceOf(w, r); s != nil {
		writeJSON(w, s.rendered(p.markdown))
	}
}

func (p *panel) serveHistory(w http.ResponseWriter, r *http.Request) {
	s := p.sourceOf(w, r)
	if s == nil {
		return
	}
	step, _ := strconv.Atoi(r.URL.Query().Get("step"))
	entries, err := p.history(r.Context(), s.ID, step)
	if err != nil {
		answerNothing(w) // the overview reports a plan that stays unreadable
		return
	}
	writeJSON(w, entriesOf(entries))
}

func (p *panel) serveSearch(w http.ResponseWriter, r *http.Request) {
	writeJSON(w, p.feed.await(r.Context()).search(r.URL.Query().Get("q")))
}

// answerNothing is no error, since a plan is away for a moment whenever git or an editor replaces it.
func answerNothing(w http.ResponseWriter) { w.WriteHeader(http.StatusNoContent) }

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value) // the page has gone
}

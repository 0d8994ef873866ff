package web

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/view"
)

const testToken = "SECRET"

// serve returns the address of a panel, without its token.
func serve(t *testing.T, watch func(context.Context, func(*view.Board)) error) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- Serve(t.Context(), listener, testToken, Project{Watch: watch}) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return "http://" + listener.Addr().String()
}

func request(t *testing.T, method, url, host string) *http.Response {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	req.Host = host
	response, err := new(http.Transport).RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

func firstEvent(t *testing.T, address string) (event string, stream io.Closer) {
	t.Helper()
	body := request(t, "GET", address+"/SECRET/events", "").Body
	event, err := bufio.NewReader(body).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return event, body
}

func TestOnlyReadsWithTheTokenAndALoopbackHostAreAnswered(t *testing.T) {
	address := serve(t, func(ctx context.Context, show func(*view.Board)) error {
		show(boardOf(listOf("Private")))
		<-ctx.Done()
		return nil
	})
	port := address[strings.LastIndex(address, ":"):]
	type call struct {
		method, path, host string
		status             int
	}
	calls := []call{
		{"GET", "/SECRET/", "", 200},
		{"GET", "/SECRET/search?q=p", "LocalHost" + port, 200},
		{"GET", "/SECRET", "", 302},
		{"GET", "/SECRET/source?key=plan:../../PLAN.md", "", 204},
		{"GET", "/SECRET/history?key=plan:../../PLAN.md", "", 204},
		{"GET", "/SECRET/web.go", "", 404},
		{"GET", "/SECRET/%2e%2e/web.go", "", 404},
	}
	for _, path := range []string{"/", "/main.js", "/events", "/source?key=list:l", "/search?q=p", "/history?key=list:l"} {
		for _, token := range []string{"", "/", "/SECRE", "/SECRETS", "/secret", "/x/SECRET"} {
			calls = append(calls, call{"GET", token + path, "", 403})
		}
		for _, host := range []string{"rebound.test" + port, "localhost.rebound.test" + port, "127.0.0.1.rebound.test", "127.0.0.1:1"} {
			calls = append(calls, call{"GET", "/SECRET" + path, host, 403})
		}
		for _, method := range []string{"POST", "PUT", "PATCH", "DELETE", "OPTIONS"} {
			calls = append(calls, call{method, "/SECRET" + path, "", 405})
		}
	}
	for _, c := range calls {
		response := request(t, c.method, address+c.path, c.host)
		if response.StatusCode != c.status {
			t.Errorf("%v: got %s", c, response.Status)
			continue
		}
		body, _ := io.ReadAll(response.Body)
		if c.status >= 400 && (strings.Contains(string(body), "Private") || strings.Contains(string(body), testToken)) {
			t.Errorf("%v: the refusal says %s", c, body)
		}
		// A link in a plan must not hand the token to its site.
		if response.Header.Get("Referrer-Policy") != "no-referrer" || response.Header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%v: the headers are %v", c, response.Header)
		}
	}
}

func TestOneWatchRunsAndOnlyWhileAPageIsOpen(t *testing.T) {
	running := make(chan context.Context, 10)
	address := serve(t, func(ctx context.Context, show func(*view.Board)) error {
		running <- ctx
		show(boardOf())
		<-ctx.Done()
		return nil
	})
	request(t, "GET", address+"/SECRET/", "")
	request(t, "GET", address+"/WRONG/events", "")
	for range 2 {
		if len(running) > 0 {
			t.Fatal("a watch began without a page")
		}
		_, first := firstEvent(t, address)
		_, second := firstEvent(t, address)
		watch := <-running
		_ = first.Close()
		request(t, "GET", address+"/SECRET/search?q=a", "")
		if watch.Err() != nil || len(running) > 0 {
			t.Fatal("the pages did not share one watch")
		}
		_ = second.Close()
		await(t, watch.Done(), "the watch's end")
	}
}

func TestAWatchsFailureReachesThePage(t *testing.T) {
	event, _ := firstEvent(t, serve(t, func(context.Context, func(*view.Board)) error { return errors.New("too many watches") }))
	if !strings.Contains(event, `"failure":{"message":"too many watches"`) {
		t.Error(event)
	}
}

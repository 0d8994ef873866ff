package live_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// A lane is a kind of request. Each lane has a script of its own.
type lane string

const (
	mainLane    lane = "main"
	childLane   lane = "sub-agent"
	summaryLane lane = "summary" // a compaction
	sideLane    lane = "side"    // a title or the like, which is never scripted
)

// A dialect is the protocol in which an agent speaks to its model.
type dialect interface {
	laneOf(req request) lane
	// answer must give each message and call a [newID], since todosync drops ids that it has seen.
	answer(w http.ResponseWriter, req request, r reply)
}

// A request is what an agent sent to its model.
type request struct {
	lane   lane
	path   string
	header http.Header
	body   gjson.Result
}

// text returns every string of the system prompt and then of the conversation.
func (r request) text() string {
	var out strings.Builder
	var walk func(_, value gjson.Result) bool
	walk = func(_, value gjson.Result) bool {
		if value.IsObject() || value.IsArray() {
			value.ForEach(walk)
		} else if value.Type == gjson.String {
			out.WriteString(value.Str + "\n")
		}
		return true
	}
	walk(gjson.Result{}, r.body.Get("[system,instructions,systemInstruction,messages,input,contents]"))
	return out.String()
}

// A reply is one message of the model. Without a call it ends the turn.
type reply struct {
	text  string
	calls []call
}

// A call is of one tool. Only Codex has namespaces, and tools whose args are a script.
type call struct {
	tool, namespace string
	args            any
}

type object = map[string]any

// A step answers one request. It runs while the agent waits, so it sees the
// todos as the agent's last call left them. It must not call t.Fatal.
type step func(req request) reply

func say(text string) step { return func(request) reply { return reply{text: text} } }

func use(tool string, args any) step {
	return func(request) reply { return reply{calls: []call{{tool: tool, args: args}}} }
}

// after looks at the request and the project, and then answers as next does.
func after(look func(req request), next step) step {
	return func(req request) reply {
		look(req)
		return next(req)
	}
}

// A model is the scripted server.
type model struct {
	url string

	t        *testing.T
	dialect  dialect
	mu       sync.Mutex
	scripts  map[lane][]step
	requests []request
}

func newModel(t *testing.T, d dialect) *model {
	m := &model{t: t, dialect: d, scripts: map[lane][]step{}}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// expect adds steps to a lane's script.
func (m *model) expect(l lane, script ...step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[l] = append(m.scripts[l], script...)
}

// hold keeps every request waiting until release is called.
func (m *model) hold() (release func()) {
	m.mu.Lock()
	return m.mu.Unlock
}

func (m *model) ServeHTTP(w http.ResponseWriter, in *http.Request) {
	body, err := io.ReadAll(in.Body)
	if err != nil || in.Method != http.MethodPost {
		http.NotFound(w, in)
		return
	}
	req := request{path: in.URL.Path, header: in.Header, body: gjson.ParseBytes(body)}
	req.lane = m.dialect.laneOf(req)
	m.dialect.answer(w, req, m.take(req)(req))
}

func (m *model) take(req request) step {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, req)
	switch script := m.scripts[req.lane]; {
	case len(script) > 0:
		m.scripts[req.lane] = script[1:]
		return script[0]
	case req.lane != sideLane:
		text := req.text()
		m.t.Errorf("the %s script has no reply left for a request that ends:\n%s", req.lane, text[max(0, len(text)-1500):])
	}
	return say("Untitled")
}

// finish fails the test if a script has steps left. It returns the requests since the last call.
func (m *model) finish() (requests exchange) {
	m.t.Helper()
	m.mu.Lock()
	defer m.mu.Unlock()
	for l, script := range m.scripts {
		if len(script) > 0 {
			m.t.Errorf("the agent never asked for the last %d replies of the %s script", len(script), l)
		}
	}
	requests, m.requests, m.scripts = m.requests, nil, map[lane][]step{}
	return requests
}

// An exchange is the requests of one run, in order.
type exchange []request

func (e exchange) in(l lane) exchange {
	return slices.DeleteFunc(slices.Clone(e), func(r request) bool { return r.lane != l })
}

// first and last return the text of a main request, or "" if there was none.
func (e exchange) first() string { return e.in(mainLane).textAt(0) }
func (e exchange) last() string  { return e.in(mainLane).textAt(len(e.in(mainLane)) - 1) }

func (e exchange) textAt(i int) string {
	if i < 0 || i >= len(e) {
		return ""
	}
	return e[i].text()
}

func newID(prefix string) string { return prefix + strings.ToLower(rand.Text()) }

// sendEvent writes one server-sent event. Its name may be empty.
func sendEvent(w http.ResponseWriter, name string, data any) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	fmt.Fprintf(w, "data: %s\n\n", toJSON(data))
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}

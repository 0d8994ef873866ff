package install

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// A Layer is one of the files whose settings an agent merges.
type Layer struct {
	Path string
	// Values is nil if there is no such file, or if Err says why the agent cannot read it.
	Values map[string]any
	Err    error
}

// Get returns the value under some nested keys, or nil.
func (l Layer) Get(keys ...string) any {
	var value any = l.Values
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// Layers are in rising order of precedence.
type Layers []Layer

// Get returns the value that takes effect, or nil, and the file that sets it.
func (layers Layers) Get(keys ...string) (value any, path string) {
	for _, layer := range slices.Backward(layers) {
		if value := layer.Get(keys...); value != nil {
			return value, layer.Path
		}
	}
	return nil, ""
}

// Syntax is what an agent accepts in a JSON file beyond the standard.
type Syntax struct {
	Comments, BOM bool
	// UTF16 is for the little-endian form with a byte order mark, which Windows writes.
	UTF16 bool
	// OnlyKeys, if set, lists all the keys that may stand at the top.
	OnlyKeys []string
}

// document returns a file's text as the agent gets it.
func (s Syntax) document(data []byte) document {
	if file, err := text.Decode(data); err == nil && s.UTF16 && bytes.HasPrefix(data, []byte("\xff\xfe")) {
		return document(file.Text)
	}
	return document(data)
}

// check says why an agent refuses a document that todosync can parse.
func (s Syntax) check(d document) error {
	if !s.BOM && strings.HasPrefix(string(d), text.BOM) {
		return problem.New("the agent cannot read a file with a byte order mark").Hint("save it as UTF-8 without one")
	}
	if line := d.firstComment(); line > 0 && !s.Comments {
		return problem.New("the agent ignores the whole file, since line %d has a comment", line).Hint("remove every comment")
	}
	for _, member := range d.root().members() {
		if s.OnlyKeys != nil && !slices.Contains(s.OnlyKeys, member.key) {
			return problem.New("the agent ignores the whole file, since it has the key %q", member.key).Hint("remove that key")
		}
	}
	return nil
}

// ReadLayer reads a file of settings that todosync never writes. The path may be empty.
func (s Site) ReadLayer(ctx context.Context, path string, decode func(data []byte, values any) error) Layer {
	layer := Layer{Path: path}
	data, err := s.readTrusted(ctx, path)
	if err == nil && len(bytes.TrimSpace(data)) > 0 {
		err = decode(data, &layer.Values)
	}
	if err != nil {
		layer.Values, layer.Err = nil, problem.New("%w", err).Hint("%s", cmp.Or(problem.HintOf(err), "correct the file"))
	}
	return layer
}

// Decode reads JSON as the agent does.
func (s Syntax) Decode(data []byte, values any) error {
	d := s.document(data)
	if _, syntax := d.parse(); syntax != nil {
		return problem.New("line %d is not valid JSON: %w", syntax.line, syntax.cause)
	}
	if err := s.check(d); err != nil {
		return err
	}
	standard, err := hujson.Standardize(d.forParser())
	if err != nil {
		return err
	}
	return json.Unmarshal(standard, values)
}

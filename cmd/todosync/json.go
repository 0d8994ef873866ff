package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode"

	"github.com/todosync/todosync/internal/text"
)

// printJSON writes one object on one line.
func (cli *program) printJSON(value any) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // every value is a plain struct
	}
	// JSON allows DEL, C1 controls and direction overrides unescaped; a terminal obeys them.
	out := make([]byte, 0, encoded.Len())
	for _, r := range encoded.String() {
		switch {
		case r < unicode.MaxASCII:
			out = append(out, byte(r))
		case text.Line(string(r)) != string(r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, string(r)...)
		}
	}
	_, _ = cli.stdout.Write(out)
}

package hook

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"github.com/todosync/todosync/internal/disk"
)

// readValue returns the bytes up to the end of the first JSON object.
func readValue(r io.Reader) ([]byte, error) {
	in := bufio.NewReaderSize(io.LimitReader(r, maxPayload+1), 64<<10)
	var chunks [][]byte // joined at the end, so that a refusal costs no more than the limit
	var size, depth int
	var quoted, escaped bool
	for {
		if _, err := in.Peek(1); errors.Is(err, io.EOF) {
			return bytes.Join(chunks, nil), nil
		} else if err != nil {
			return nil, err
		}
		chunk, _ := in.Peek(in.Buffered())
		if size += len(chunk); size > maxPayload {
			return nil, disk.ErrTooLarge
		}
		for i, b := range chunk {
			switch {
			case escaped:
				escaped = false
			case quoted:
				escaped, quoted = b == '\\', b != '"'
			case b == '"':
				quoted = true
			case b == '{':
				depth++
			case b == '}':
				if depth--; depth <= 0 {
					return bytes.Join(append(chunks, chunk[:i+1]), nil), nil
				}
			}
		}
		chunks = append(chunks, bytes.Clone(chunk))
		_, _ = in.Discard(len(chunk))
	}
}

func decode(raw []byte, into any) error {
	// PowerShell puts a byte order mark before what it pipes.
	raw = bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\uFEFF")))
	if !bytes.HasPrefix(raw, []byte("{")) {
		return errors.New("it is not a JSON object")
	}
	err := json.Unmarshal(raw, into)
	if mistyped := new(json.UnmarshalTypeError); errors.As(err, &mistyped) {
		return errors.New("its " + mistyped.Field + " is of an unknown shape")
	}
	return err
}

package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
)

const checkpointVersion = 5

// A file up to probes × probeSize is compared in full with what its checkpoint
// saw. A larger one is compared at that many evenly spread places.
const (
	probes    = 64
	probeSize = 4096
)

// A checkpoint is a state, and enough about its file to tell that the file has
// since only grown.
type checkpoint struct {
	File        stamp
	Fingerprint uint32
	// Converted is true if State's offsets are in a converted copy. It then
	// serves only for the same file, unchanged, with the same leaf.
	Converted bool   `json:",omitzero"`
	Leaf      string `json:",omitzero"`
	State     *state
}

type stamp struct {
	Identity uint64
	Size     int64
	Modified int64
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{identity(info), info.Size(), info.ModTime().UnixNano()}
}

func checkpointHeader(body []byte) []byte {
	return fmt.Appendf(nil, "todosync-transcript %d %08x\n", checkpointVersion, crc32.ChecksumIEEE(body))
}

func (c checkpoint) encode() []byte {
	body, _ := json.Marshal(c) // it holds nothing that cannot be encoded
	return append(checkpointHeader(body), body...)
}

// loadCheckpoint reports false unless data describes a beginning of the input.
func loadCheckpoint(data []byte, in *jsonLines, now stamp, leaf string) (c checkpoint, ok bool) {
	header, body := data[:bytes.IndexByte(data, '\n')+1], data[bytes.IndexByte(data, '\n')+1:]
	if !bytes.Equal(header, checkpointHeader(body)) || json.Unmarshal(body, &c) != nil || c.State == nil {
		return c, false
	}
	_, known := formatNamed(c.State.Format)
	unchanged := now == c.File
	grown := now.Identity == c.File.Identity && now.Size > c.File.Size && c.File.Size > 0
	if c.Converted {
		ok = unchanged && leaf == c.Leaf
	} else {
		ok = (unchanged || grown) && 0 < c.State.Offset && c.State.Offset <= c.File.Size && in.endsLine(c.State.Offset)
	}
	if !ok || !known {
		return c, false
	}
	fingerprint, err := in.fingerprint(c.File.Size)
	return c, err == nil && fingerprint == c.Fingerprint
}

// endsLine is false if more was written onto a line that had no line break.
func (in *jsonLines) endsLine(offset int64) bool {
	if offset == in.size {
		return true
	}
	var around [2]byte
	_, err := in.ReadAt(around[:], offset-1)
	return err == nil && (around[0] == '\n' || around[1] == '\n')
}

// fingerprint sums up the input's first size bytes.
func (in *jsonLines) fingerprint(size int64) (uint32, error) {
	var sum uint32
	chunk := make([]byte, probeSize)
	stride := max(probeSize, (size-probeSize)/(probes-1))
	for i := int64(0); i < probes && i*stride < size; i++ {
		start := i * stride
		if i == probes-1 {
			start = max(start, size-probeSize)
		}
		probe := chunk[:min(probeSize, size-start)]
		if _, err := in.ReadAt(probe, start); err != nil {
			return 0, err
		}
		sum = crc32.Update(sum, crc32.IEEETable, probe)
	}
	return sum, nil
}

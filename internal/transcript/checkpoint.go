package transcript

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io/fs"
	"slices"
)

const checkpointVersion = 11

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
	State     *State
}

type stamp struct {
	// Identity is the file's inode, or on Windows its creation time.
	Identity uint64
	Size     int64
	Modified int64
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{identity(info), info.Size(), info.ModTime().UnixNano()}
}

// checkpointHeader ends with the format's name, since the format's reader must
// exist before the body can be decoded into it.
func checkpointHeader(body []byte, format string) []byte {
	return fmt.Appendf(nil, "todosync-transcript %d %08x %s", checkpointVersion, crc32.ChecksumIEEE(body), format)
}

func (c checkpoint) encode() []byte {
	body, _ := json.Marshal(c) // it holds nothing that cannot be encoded
	return slices.Concat(checkpointHeader(body, c.State.Format), []byte("\n"), body)
}

// loadCheckpoint reports false unless opts.Checkpoint describes a beginning of the input.
func loadCheckpoint(in *Lines, now stamp, opts Options) (c checkpoint, ok bool) {
	header, body, _ := bytes.Cut(opts.Checkpoint, []byte("\n"))
	f, known := formatNamed(opts.Formats, string(header[bytes.LastIndexByte(header, ' ')+1:]))
	if !known || !bytes.Equal(header, checkpointHeader(body, f.Name)) {
		return c, false
	}
	c.State = &State{Reader: f.NewReader()}
	if json.Unmarshal(body, &c) != nil || c.State == nil || c.State.Format != f.Name {
		return c, false
	}
	unchanged := now == c.File
	grown := now.Identity == c.File.Identity && now.Size > c.File.Size && c.File.Size > 0
	if c.Converted {
		ok = unchanged && opts.Leaf == c.Leaf
	} else {
		ok = (unchanged || grown) && 0 < c.State.Offset && c.State.Offset <= c.File.Size && in.endsLine(c.State.Offset)
	}
	if !ok {
		return c, false
	}
	fingerprint, err := in.fingerprint(c.File.Size)
	return c, err == nil && fingerprint == c.Fingerprint
}

// endsLine reports whether offset is at the end of a line. It is not if the checkpoint's last
// line had no line break, and has grown since.
func (in *Lines) endsLine(offset int64) bool {
	if offset == in.size {
		return true
	}
	var around [2]byte
	_, err := in.ReadAt(around[:], offset-1)
	return err == nil && (around[0] == '\n' || around[1] == '\n')
}

// fingerprint sums up the input's first size bytes.
func (in *Lines) fingerprint(size int64) (uint32, error) {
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

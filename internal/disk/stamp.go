package disk

import (
	"hash/fnv"
	"time"
)

// A Status is what the file system says of a file, without following a link.
// It is the zero value for a file that cannot be looked at.
type Status struct {
	IsRegular, IsDir, IsMissing bool
	// Stamp is a digest of the file's inode, size and times, which every write, rename
	// and copy changes. It is 0 on a system that has no time of last change.
	Stamp   uint64
	changed time.Time
}

// A file system's clock moves in steps, and two writes in one step get the same time.
const (
	fineClockStep   = 20 * time.Millisecond
	coarseClockStep = 3 * time.Second
)

// StampSince returns the Stamp if the file's last change was at least one clock step
// before t, else 0. What was read from the file after t is then valid while the stamp stays the same.
func (s Status) StampSince(t time.Time) uint64 {
	step := fineClockStep
	if s.changed.Nanosecond() == 0 {
		step = coarseClockStep
	}
	if t.Sub(s.changed) < step {
		return 0
	}
	return s.Stamp
}

// Mix returns a digest of numbers.
func Mix(numbers ...uint64) (digest uint64) {
	for _, n := range numbers {
		// This is SplitMix64's step.
		digest = (digest ^ n) + 0x9e3779b97f4a7c15
		digest = (digest ^ digest>>30) * 0xbf58476d1ce4e5b9
		digest = (digest ^ digest>>27) * 0x94d049bb133111eb
		digest ^= digest >> 31
	}
	return digest
}

// MixText returns a digest of a text, for Mix.
func MixText(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return hash.Sum64()
}

// StatusOf looks at the file at path.
func StatusOf(path string) Status { return statusAt(nil, path) }

// StatusOf looks at a file in the directory.
func (d *Dir) StatusOf(name string) Status { return statusAt(d, name) }

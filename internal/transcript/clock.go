package transcript

import (
	"bytes"
	"context"
	"time"

	"github.com/todosync/todosync/internal/disk"
)

const (
	// maxSkew is longer than any agent takes to write an entry that it has stamped.
	maxSkew  = time.Minute
	tailSize = 64 << 10
)

// setClock moves a session's times to the clock of the file system, which is the
// one that dates the plan. An agent in a container may go by another.
func (s *Session) setClock(ctx context.Context, path string) {
	if len(s.Markers) == 0 {
		return
	}
	skew := clockSkew(ctx, path)
	if skew.Abs() <= maxSkew {
		return
	}
	move := func(t *time.Time) {
		if !t.IsZero() {
			*t = t.Add(skew)
		}
	}
	for i := range s.Markers {
		move(&s.Markers[i].At)
	}
	if s.Plan != nil {
		move(&s.Plan.Numbered)
	}
}

// clockSkew is by how much the file is newer than the last time written in it, or 0.
func clockSkew(ctx context.Context, path string) time.Duration {
	file, info, err := disk.From(ctx).Open(path)
	if err != nil {
		return 0
	}
	defer file.Close()
	tail := make([]byte, min(info.Size(), tailSize))
	if _, err := file.ReadAt(tail, info.Size()-int64(len(tail))); err != nil {
		return 0
	}
	key := []byte(`"timestamp":`)
	for at := bytes.LastIndex(tail, key); at >= 0; at = bytes.LastIndex(tail[:at], key) {
		value := bytes.TrimLeft(tail[at+len(key):min(at+64, len(tail))], ` "`)
		stamp, _, _ := bytes.Cut(value, []byte(`"`))
		if last, err := time.Parse(time.RFC3339, string(stamp)); err == nil {
			return info.ModTime().Sub(last)
		}
	}
	return 0
}

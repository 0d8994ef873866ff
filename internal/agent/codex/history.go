package codex

import (
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/transcript"
)

const rolloutPrefix = "rollout-"

// continuationOf reads a rollout's header. Codex begins a new file for a rewind, named
// rollout-TIME-THREAD_ID.jsonl, and for a fork, which gets a new thread. The header names the
// file with the earlier history by the id at the end of that file's name.
func continuationOf(path string, header transcript.Entry) transcript.Continuation {
	meta := payloadOf(header)
	c := transcript.Continuation{ID: transcript.Str(meta, "id"), Size: meta.Get("history_base.end_byte_offset").Int()}
	if _, rewind, found := strings.Cut(filepath.Base(path), c.ID+"_"); found && c.ID != "" {
		c.Rewound = -1 - int64(crc32.ChecksumIEEE([]byte(rewind))) // negative, so that it differs from any rollback's offset
	}
	if c.Size > 0 {
		c.Base = findRollout(path, meta.Get("history_base.thread_id").Str)
		c.ParentPath = findRollout(path, meta.Get("forked_from_id").Str)
	}
	return c
}

// findRollout returns the file whose name ends in an id, from the same Codex home as another, or "".
func findRollout(other, id string) string {
	if other == "" || id == "" || strings.ContainsAny(id, `*?[\/`) {
		return ""
	}
	dir := filepath.Dir(other)
	home := filepath.Join(dir, "../../../..")
	if filepath.Base(dir) == "archived_sessions" {
		home = filepath.Dir(dir)
	}
	for _, place := range [][2]string{{dir, ""}, {home, "sessions/*/*/*/"}, {home, "archived_sessions/"}} {
		if found, _ := fs.Glob(os.DirFS(place[0]), place[1]+rolloutPrefix+"*"+id+".jsonl"); len(found) > 0 {
			return filepath.Join(place[0], found[0])
		}
	}
	return ""
}

// MayHaveBase reports whether a first read of a file may also read other rollouts, of any size.
func MayHaveBase(path string) bool {
	if !strings.HasPrefix(filepath.Base(path), rolloutPrefix) {
		return false
	}
	header, found := transcript.Header(path, Format())
	return !found || payloadOf(header).Get("history_base").IsObject()
}

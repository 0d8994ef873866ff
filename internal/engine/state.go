package engine

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/lock"
)

// state is what the engine remembers of a project's plans.
type state struct {
	// Retired holds the plans that were finished when another was mirrored by name.
	Retired map[string]bool `json:"retired,omitempty"`
	// Executing maps a plan to the transcript in which plannotator executes it.
	Executing map[string]string `json:"executing,omitempty"`
	// Approved maps each approval that a hook has seen to its plan.
	Approved map[string]string `json:"approved,omitempty"`

	saved []byte
}

func (r *run) loadState() (*state, error) {
	if r.state != nil {
		return r.state, nil
	}
	data, err := r.recall("plans")
	if err != nil {
		return nil, err
	}
	var stored state
	if data == nil || json.Unmarshal(data, &stored) != nil {
		stored, data = state{}, []byte("{}")
	}
	r.state = &state{Retired: writable(stored.Retired), Executing: writable(stored.Executing), Approved: writable(stored.Approved), saved: data}
	return r.state, nil
}

func writable[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

func (r *run) saveState() error {
	if r.state == nil || r.dry {
		return nil
	}
	data := []byte("{}")
	if len(r.state.Retired)+len(r.state.Executing)+len(r.state.Approved) > 0 {
		data, _ = json.Marshal(r.state)
	}
	if bytes.Equal(data, r.state.saved) {
		return nil
	}
	return r.remember("plans", data)
}

// memoryName keeps apart the projects that share a todo directory.
func (r *run) memoryName(name string) string {
	if r.Show(r.Dir) != r.Dir {
		return name
	}
	return name + "-" + memory.Digest(r.Root)
}

// cacheDir holds the project's memories while it has no provider, since no
// directory may be made in the project then. It is empty if the user has no cache.
func (e *Engine) cacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "todosync", memory.Digest(e.Root))
}

// recall reads a memory, which may date from before the provider appeared.
func (r *run) recall(name string) (data []byte, err error) {
	if r.store != nil {
		data, err = memory.In(r.ctx, r.Dir).Read(r.memoryName(name))
	}
	if dir := r.cacheDir(); data == nil && err == nil && dir != "" {
		return memory.In(r.ctx, dir).Read(name)
	}
	return data, err
}

// guardMemory keeps other runs from the memories until this one ends. With a
// provider the guard already does.
func (r *run) guardMemory() (err error) {
	if dir := r.cacheDir(); r.store == nil && r.cacheGuard == nil && !r.dry && dir != "" {
		r.cacheGuard, err = lock.Acquire(r.ctx, dir, r.config.GuardWait)
	}
	return err
}

func (r *run) remember(name string, data []byte) error {
	switch {
	case r.dry:
		return nil
	case r.store != nil:
		return memory.In(r.ctx, r.Dir).Write(r.memoryName(name), data)
	}
	if err := r.guardMemory(); err != nil || r.cacheGuard == nil {
		return err
	}
	return memory.In(r.ctx, r.cacheDir()).Write(name, data)
}

// Package provider is the contract between sources, which yield a [List], and
// providers, which mirror a List into todos. Data moves one way: nothing in a
// todo ever changes a source.
//
// Programs written against the exported API of this module keep compiling.
// Structs may gain fields, so use keyed literals; interfaces gain no methods.
package provider

import (
	"context"
	"time"
)

// A Provider is a place that holds todos.
type Provider interface {
	// Open waits until no other sync is under way, and keeps others out until
	// the Store is closed. Load a source after Open, or a slow run could
	// mirror an old list over a newer one.
	Open(ctx context.Context, opts Options) (Store, error)
}

// Options are the settings of one open Store.
type Options struct {
	// DryRun reports what would change. It writes nothing and keeps nobody out.
	DryRun bool
	// GuardWait is how long Open waits for another sync.
	GuardWait time.Duration
	// LockWait is how long, in all, the Store waits for todos that others
	// have locked before it skips them.
	LockWait time.Duration
	// Progress, if set, is called as a sync works through its writes.
	Progress func(written, total int)
}

// A Store is an open Provider. It is not safe for concurrent use.
type Store interface {
	// Sources lists the sources of one kind that are mirrored here, by id.
	Sources(ctx context.Context, kind Kind) ([]Source, error)
	// Sync makes a source's todos agree with its list. If it fails or ctx is
	// cancelled, each todo is old or new, and another Sync finishes the job.
	Sync(ctx context.Context, req Request) (Result, error)
	// Examine looks for damage. With fix, it repairs what loses nothing.
	Examine(ctx context.Context, fix bool) ([]Finding, error)
	Close() error
}

// A Request asks for one list to be mirrored.
type Request struct {
	List List
	// Assign is the session that open todos are assigned to when created.
	Assign string
	// RenamedFrom is an earlier id of the source, whose todos it takes over.
	RenamedFrom string
	// Forget drops every todo of the source and marks it [Source.Forgotten].
	Forget bool
	// Revive mirrors a forgotten source again. Without it, one is left alone.
	Revive bool
	// Close closes the todos of these item numbers as a person would.
	Close []int
	// Reset gives the todos of these item numbers their item's status,
	// whatever a person has set.
	Reset []int
	// Reassign changes the assignees of open todos, by item number.
	Reassign map[int]Reassignment
	// AddNotes appends to the todos of these item numbers.
	AddNotes map[int]string
}

// A Reassignment takes effect only if the todo is still assigned to From. Either name may be empty.
type Reassignment struct{ From, To string }

// A Source is something that has been mirrored.
type Source struct {
	// List is the source as last mirrored, without the details of its items.
	List      List
	Todos     int // how many of its todos exist and are not dropped
	Forgotten bool
}

// Package catalog knows which plans exist, what they are called, which versions
// they have had, and which one a command or a branch means.
//
// A plan is in use once it is mirrored or chosen here. Other plans are found, by
// their place. A Catalog serves one call, and does not see later changes.
package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// A Plan is a plan's file, which has not been read.
type Plan struct {
	// ID is its path from the project's root, with forward slashes.
	ID   string
	Path string
	// Err says why the file cannot be used. It wraps fs.ErrNotExist if the file is missing.
	Err error
	// Stamp changes with the file. It is 0 if the file changed too recently for a later change to show.
	Stamp uint64

	movedFrom string
}

// IsMissing reports whether the plan's file is not there.
func (p Plan) IsMissing() bool { return errors.Is(p.Err, fs.ErrNotExist) }

// A missingError is fs.ErrNotExist with a message that can follow a plan's name.
type missingError struct{}

func (missingError) Error() string { return "is missing" }
func (missingError) Unwrap() error { return fs.ErrNotExist }

// Config is what a Catalog works with.
type Config struct {
	Project *project.Project
	State   *state.Store
	// Repo is nil outside git.
	Repo *git.Repo
	Now  time.Time
	// Here is the directory that the user is in.
	Here string
	// SkipsRepeatedSearch skips the search for a missing plan if an earlier search found nothing.
	SkipsRepeatedSearch bool

	// Mirrored lists the plans that have todos, forgotten ones too, by id and without their steps.
	Mirrored func() ([]provider.Source, error)
	// MirroredSteps returns a plan's steps as they were last mirrored.
	MirroredSteps func(id string) []provider.Item
	// Claimed lists the plans on which this work tree has claims.
	Claimed func() []string
	// Recall says whether a plan is finished, if that is known without reading it.
	Recall func(Plan) (isFinished, isKnown bool)
	// Load reads a plan.
	Load func(Plan) (*marker.Version, error)
	// Other returns the catalog of the same project in another work tree, or nil.
	Other func(*git.Repo) *Catalog
}

// A Catalog is the plans of one project.
type Catalog struct {
	Config
	ctx context.Context

	record  *record
	changed bool
	inUse   []Plan // nil until it is worked out
	names   map[string]string
	branch  *string
	chosen  *string
	// branches is nil until the local branches have been listed.
	branches  []string
	histories map[string]*History
	// workTrees holds this catalog and those of the other work trees, once they have been needed.
	workTrees []*Catalog
	copies    map[copyKey]string
	// justMirrored holds the plans that this call has mirrored.
	justMirrored map[string]bool
	began        time.Time // by the system's clock
	searches     searches
	// mirroredFiles holds the file of each of Mirrored's plans, once it has been needed.
	mirroredFiles []fs.FileInfo
	// plainFolders says, by id, whether the way from the root to a folder holds no link.
	plainFolders map[string]bool
}

// New returns a project's catalog. It reads nothing yet.
func New(ctx context.Context, config Config) *Catalog {
	return &Catalog{Config: config, ctx: ctx, began: time.Now(), justMirrored: map[string]bool{}, copies: map[copyKey]string{}, plainFolders: map[string]bool{".": true}}
}

// A record is what is remembered of the plans. Its maps are by plan id, unless they say otherwise.
type record struct {
	// Retired holds the plans that were finished or gone when another was mirrored by name.
	// They no longer compete for being the current plan.
	Retired map[string]bool `json:"retired,omitempty"`
	// OnlyChosen holds the plans that nothing but "use" has mirrored.
	OnlyChosen map[string]bool `json:"onlyChosen,omitempty"`
	// Moved maps a former id to the one that replaced it.
	Moved map[string]string `json:"moved,omitempty"`
	// Reused holds the entries of Moved whose former id another plan has taken, with the
	// newer id as the key. Other work trees may still have the plan under the former id.
	Reused map[string]string `json:"reused,omitempty"`
	// NotFound holds the missing plans for which a search found no file.
	NotFound map[string]bool `json:"notFound,omitempty"`
	Choices  []choice        `json:"choices,omitempty"`
	// Branches has the time at which a "use" first saw each branch.
	Branches map[string]time.Time `json:"branches,omitempty"`
	// Parents has, by a branch's name and creation, the branch that it began from.
	Parents map[string]string `json:"parents,omitempty"`
	// Inherited is the plan that was current in the work tree from which this one
	// was added. It is nil until that has been looked up.
	Inherited *string `json:"inherited,omitempty"`
}

var records = state.Kind[record]{Name: "plans", Version: 1}

// RecordPath returns the file that changes when a plan is chosen.
func RecordPath(s *state.Store) string { return s.Path(records.Name) }

func (c *Catalog) load() *record {
	if c.record == nil {
		r, found := records.Load(c.State, "")
		if !found {
			_ = json.Unmarshal(c.State.Version1Record("plans"), &r) // format version 1 had Retired, under the same key
		}
		c.record = &r
	}
	return c.record
}

// Save writes what the call has changed.
func (c *Catalog) Save() error {
	if !c.changed {
		return nil
	}
	c.changed = false
	return records.Save(c.State, "", *c.record)
}

// set changes one entry of a map in the record. The zero value removes the entry.
func set[V comparable](c *Catalog, entries *map[string]V, key string, value V) {
	var zero V
	switch {
	case (*entries)[key] == value:
		return
	case value == zero:
		delete(*entries, key)
	case *entries == nil:
		*entries = map[string]V{key: value}
	default:
		(*entries)[key] = value
	}
	c.changed = true
}

// ByID returns the plan that a record, a tag or a transcript names, wherever it has moved.
func (c *Catalog) ByID(id string) Plan {
	p := c.at(id)
	if p.IsMissing() {
		if inUse, found := c.findInUse(c.NewestID(id)); found {
			return inUse
		}
		if moved := c.at(c.IDHere(id)); moved.Err == nil {
			return moved
		}
		// A plan that was ticked here without being in use is searched for once.
		if !c.IsInUse(id) && !c.load().NotFound[id] && c.History(id).last() != nil {
			return c.followMove(p, nil)
		}
	}
	return p
}

// at returns the plan at an id, which the user did not type and so is not trusted.
func (c *Catalog) at(id string) Plan {
	p := Plan{ID: id}
	var status disk.Status
	if project.IsMarkdown(id) && fs.ValidPath(id) && c.isPlainFolder(path.Dir(id)) {
		p.Path = filepath.Join(c.Project.Root, id)
		status = disk.StatusOf(p.Path)
	}
	// A path through no link is inside the project. Resolving the links of each plan would take far longer.
	if status.IsRegular {
		p.Stamp = status.StampSince(c.began)
	} else if !status.IsMissing {
		if p.Path, p.Err = c.Project.PlanPath(id); p.Err != nil {
			return p
		}
		_, err := os.Stat(p.Path)
		status.IsMissing = errors.Is(err, fs.ErrNotExist)
	}
	if status.IsMissing {
		quoted := text.ShellWord(id)
		p.Err = problem.New("the mirrored plan %s %w", id, missingError{}).
			Hint("if it has moved, run \"todosync mirror NEW --renamed-from %s\"; if it is gone, \"todosync forget %s\"", quoted, quoted)
	}
	return p
}

func (c *Catalog) isPlainFolder(id string) bool {
	isPlain, known := c.plainFolders[id]
	if !known {
		status := disk.StatusOf(filepath.Join(c.Project.Root, id))
		isPlain = (status.IsDir || status.IsMissing) && !strings.EqualFold(path.Base(id), ".git") && c.isPlainFolder(path.Dir(id))
		c.plainFolders[id] = isPlain
	}
	return isPlain
}

// InUse returns the plans that are mirrored or chosen here, those that are missing too, sorted by id.
func (c *Catalog) InUse() ([]Plan, error) {
	if c.inUse != nil {
		return c.inUse, nil
	}
	mirrored, err := c.Mirrored()
	if err != nil {
		return nil, err
	}
	ids := slices.AppendSeq(make([]string, 0, len(mirrored)), maps.Keys(c.justMirrored))
	for _, source := range mirrored {
		if !source.Forgotten {
			ids = append(ids, source.List.ID)
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	plans := make([]Plan, 0, len(ids)+1)
	add := func(id string) {
		p := c.at(id)
		if !p.IsMissing() {
			set(c, &c.load().NotFound, id, false)
		} else if newest := c.NewestID(id); newest != id && slices.Contains(ids, newest) {
			return // this call has already followed it
		} else {
			p = c.followMove(p, ids)
		}
		plans = append(plans, p)
	}
	for _, id := range ids {
		add(id)
	}
	// The chosen plan comes last, since it may be where a mirrored one has moved.
	if id := c.Chosen(); id != "" && !c.IsForgotten(id) && !slices.ContainsFunc(plans, func(p Plan) bool { return p.ID == id }) {
		add(id)
	}
	// A plan that has moved to a path in use is there twice, and the entry that knows its old id stays.
	slices.SortStableFunc(plans, func(a, b Plan) int {
		return cmp.Or(strings.Compare(a.ID, b.ID), strings.Compare(b.movedFrom, a.movedFrom))
	})
	c.inUse = slices.CompactFunc(plans, func(a, b Plan) bool { return a.ID == b.ID })
	return c.inUse, nil
}

// MovedFrom returns the id that a plan's todos still carry, or "" if it has not just moved.
func (c *Catalog) MovedFrom(id string) string {
	if c.justMirrored[id] {
		return ""
	}
	p, _ := c.findInUse(id)
	return p.movedFrom
}

// IsInUse reports whether a plan is mirrored or chosen here.
func (c *Catalog) IsInUse(id string) bool {
	_, found := c.findInUse(id)
	return found
}

func (c *Catalog) findInUse(id string) (Plan, bool) {
	inUse, _ := c.InUse() // a caller that needs the plans reports a failure
	if at, found := slices.BinarySearchFunc(inUse, id, compareID); found {
		return inUse[at], true
	}
	return Plan{}, false
}

func compareID(p Plan, id string) int { return strings.Compare(p.ID, id) }

func (c *Catalog) source(id string) (provider.Source, bool) {
	mirrored, _ := c.Mirrored() // InUse reports a failure
	at, found := slices.BinarySearchFunc(mirrored, id, func(s provider.Source, id string) int { return strings.Compare(s.List.ID, id) })
	if !found {
		return provider.Source{}, false
	}
	return mirrored[at], true
}

// IsForgotten reports whether the user has had a plan's todos dropped.
func (c *Catalog) IsForgotten(id string) bool {
	source, _ := c.source(id)
	return source.Forgotten && !c.justMirrored[id]
}

// NoteMirrored records that the call has mirrored a plan.
func (c *Catalog) NoteMirrored(id string, isFinished bool) {
	c.justMirrored[id] = true
	if at, found := slices.BinarySearchFunc(c.inUse, id, compareID); c.inUse != nil && !found {
		c.inUse, c.names = slices.Insert(slices.Clip(c.inUse), at, c.at(id)), nil
	}
	if !isFinished {
		set(c, &c.load().Retired, id, false)
	}
}

// NoteNamed records that the user has mirrored plans by name, or approved one. The other
// plans that are finished or gone are retired now. Retiring a plan as soon as it is
// finished would make a repeated "done" tick a step of another plan.
func (c *Catalog) NoteNamed(ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	inUse, err := c.InUse()
	r := c.load()
	for _, p := range inUse {
		if slices.Contains(ids, p.ID) {
			set(c, &r.Retired, p.ID, false)
			set(c, &r.OnlyChosen, p.ID, false)
		} else if !r.Retired[p.ID] && (p.IsMissing() && !c.IsOnlyElsewhere(p) || c.IsFinished(p)) {
			set(c, &r.Retired, p.ID, true)
		}
	}
	return err
}

// IsFinished reports whether a plan can be read and has no open step.
func (c *Catalog) IsFinished(p Plan) bool {
	if isFinished, isKnown := c.Recall(p); isKnown {
		return isFinished
	}
	v, err := c.Load(p)
	return err == nil && v.IsFinished()
}

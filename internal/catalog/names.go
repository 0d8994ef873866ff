package catalog

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
)

// errUnknownName is the failure to find a plan by what the user or a marker calls it.
var errUnknownName = errors.New("no plan is called")

// Name returns what a plan is called.
func (c *Catalog) Name(id string) string {
	if name := c.allNames()[id]; name != "" {
		return name
	}
	return id
}

// HasOtherThan reports whether another plan is in use or found.
func (c *Catalog) HasOtherThan(id string) bool {
	names := c.allNames()
	return len(names) > 1 || len(names) == 1 && names[id] == ""
}

func (c *Catalog) allNames() map[string]string {
	if c.names == nil {
		var ids []string
		for _, p := range c.All() {
			ids = append(ids, p.ID)
		}
		c.names = Names(ids)
	}
	return c.names
}

// Names gives each plan the shortest of its possible names that no other plan
// has, in any letter case.
func Names(ids []string) map[string]string {
	possible, names := map[string][]string{}, map[string]string{}
	for _, id := range ids {
		possible[id] = possibleNames(id)
	}
	for hasClash := true; hasClash; {
		holders := map[string][]string{}
		for id, left := range possible {
			names[id] = left[0]
			holders[strings.ToLower(left[0])] = append(holders[strings.ToLower(left[0])], id)
		}
		hasClash = false
		for _, sharing := range holders {
			for _, id := range sharing {
				if len(sharing) > 1 && len(possible[id]) > 1 {
					possible[id], hasClash = possible[id][1:], true
				}
			}
		}
	}
	return names
}

// possibleNames returns a plan's names, shortest first. The last is its id.
func possibleNames(id string) (names []string) {
	parts := strings.Split(strings.TrimSuffix(id, path.Ext(id)), "/")
	isGeneric := slices.Contains([]string{"tasks", "plan", "todo"}, strings.ToLower(parts[len(parts)-1]))
	for first := len(parts) - 1; first >= 0; first-- {
		if !isGeneric || len(parts) == 1 {
			names = append(names, path.Join(parts[first:]...))
		} else if first > 0 {
			names = append(names, path.Join(parts[first-1:len(parts)-1]...))
		}
	}
	if isGeneric && len(parts) > 1 { // for two such files in one folder
		names = append(names, path.Join(parts[len(parts)-2:]...))
	}
	return append(names, id)
}

// Find returns the plan that a user means by a path, a name, or a part that
// fits only one name. A path to nothing gives a plan that fails to load.
func (c *Catalog) Find(typed string) (Plan, error) {
	info, err := os.Stat(c.Project.Abs(typed))
	exists := err == nil
	if exists && !info.IsDir() {
		return c.AtPath(typed)
	}
	if p, err := c.FindExactly(typed); !errors.Is(err, errUnknownName) {
		return p, err
	}
	var fitting []string
	for id, name := range c.allNames() {
		inDirectory := exists && path.Dir(id) == c.Project.PlanID(typed)
		if inDirectory || !exists && strings.Contains(strings.ToLower(name), strings.ToLower(typed)) {
			fitting = append(fitting, id)
		}
	}
	slices.Sort(fitting)
	switch {
	case len(fitting) == 1:
		return c.ByID(fitting[0]), nil
	case len(fitting) > 1:
		return Plan{}, problem.New("%q fits more than one plan:", typed).Among(fitting).Hint("give more of its name, or its path")
	case !exists && path.Ext(typed) == "":
		return Plan{}, unknownNameError(typed)
	}
	return c.AtPath(typed)
}

func unknownNameError(name string) error {
	return problem.New("%w %q", errUnknownName, name).Hint(`run "todosync plans --all" to see the names`)
}

// FindExactly returns the plan that a marker names: by its path from the root or
// from the user's directory, or by its whole name. It never leaves the project.
func (c *Catalog) FindExactly(name string) (Plan, error) {
	if project.IsMarkdown(name) {
		for _, id := range []string{path.Clean(filepath.ToSlash(name)), c.Project.PlanID(name)} {
			if p := c.ByID(id); p.Err == nil || p.IsMissing() && c.IsInUse(p.ID) {
				return p, nil
			}
		}
	}
	// A writer may use a name from before it was lengthened to stay unique, or from before the plan moved.
	isName := func(possible string) bool {
		return strings.EqualFold(possible, name) || text.Line(possible) == name || marker.PlanName(possible) == name
	}
	canBeCalled := func(id string) bool { return slices.ContainsFunc(possibleNames(id), isName) || isName(path.Base(id)) }
	var fitting, formerly []string
	for id, own := range c.allNames() {
		switch {
		case isName(own):
			return c.ByID(id), nil
		case canBeCalled(id):
			fitting = append(fitting, id)
		case slices.ContainsFunc(c.FormerIDs(id), canBeCalled):
			formerly = append(formerly, id)
		}
	}
	if len(fitting) == 0 {
		fitting = formerly
	}
	slices.Sort(fitting)
	switch len(fitting) {
	case 0:
		return Plan{}, unknownNameError(name)
	case 1:
		return c.ByID(fitting[0]), nil
	}
	return Plan{}, problem.New("%q fits more than one plan: %s", name, strings.Join(fitting, ", ")).Among(fitting).Hint("give its whole name, or its path")
}

// AtPath returns the plan at a path that the user typed. Another path to a plan
// that is already mirrored gives that plan's id, or its steps would be mirrored twice.
func (c *Catalog) AtPath(typed string) (Plan, error) {
	p := Plan{ID: c.Project.PlanID(typed), Path: c.Project.Abs(typed)}
	mirrored, err := c.Mirrored()
	if _, isMirrored := c.source(p.ID); isMirrored || err != nil {
		return p, err
	}
	info, err := os.Stat(p.Path)
	if err != nil {
		return p, nil //nolint:nilerr // reading it gives the better message
	}
	if c.mirroredFiles == nil {
		c.mirroredFiles = make([]fs.FileInfo, len(mirrored))
		for i, source := range mirrored {
			c.mirroredFiles[i], _ = os.Stat(filepath.Join(c.Project.Root, source.List.ID)) // a missing file is the same as none
		}
	}
	for i, source := range mirrored {
		if !source.Forgotten && os.SameFile(info, c.mirroredFiles[i]) {
			p.ID = source.List.ID
		}
	}
	return p, nil
}

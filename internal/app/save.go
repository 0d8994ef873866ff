package app

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// savedPlans is where plans that came without a file are kept, from the root.
const savedPlans = ".pi/plans"

// receipts holds, for each saved plan, the fingerprint of what todosync wrote there.
var receipts = state.Kind[string]{Name: "saved", Version: 1}

// A planToSave is a plan that came without a file in the project.
type planToSave struct {
	data []byte
	// name is the file's stem; by default it comes from the first heading.
	name string
	// replace is set if the user asked for the file of that name to be replaced.
	replace  bool
	addBoxes bool
	// maySkip is set if the plan may have been saved before, and the state lost since.
	maySkip bool
}

func checkPlanName(name string) error {
	if name == "" || name[0] == '.' || strings.ContainsAny(name, `/\:`) || text.Line(name) != name {
		return problem.Usage(problem.New("%q cannot be a plan's name", name).Hint("give --name a plain file name, such as auth"))
	}
	return nil
}

// savePlan gives a plan a file, and returns it with the request that mirrors it.
//
// A saved copy belongs to the user. A revision replaces it only if nobody has
// edited it; otherwise the revision gets the next free name, with the ticks and the todos.
func (r *run) savePlan(in planToSave) (_ *view.Source, req provider.Request, err error) {
	if in.name == "" {
		in.name = slugOfTitle(in.data)
	}
	p, err := r.savedPlan(in.name, 1)
	if err != nil {
		return nil, req, err
	}
	incoming, err := r.parse(p.ID, in.data)
	if err == nil && in.addBoxes {
		incoming, err = r.parse(p.ID, incoming.AddBoxes())
	}
	if err != nil {
		return nil, req, err
	}
	if r.mode == writing {
		release, err := r.lockSavedPlans(p)
		if err != nil {
			return nil, req, err
		}
		defer release()
	}

	earlier, free := p, p
	if !in.replace {
		if earlier, free, err = r.findSaved(in.name, incoming); err != nil {
			return nil, req, err
		}
	}
	saved, _ := r.load(earlier)
	receipt, hasReceipt := receipts.Load(r.state, memory.Digest(earlier.ID))
	p = earlier
	switch {
	case in.replace:
	case saved == nil:
		p = free
	case !hasReceipt && in.maySkip, receipt == fingerprint(incoming) && !hasNewTicks(saved, incoming):
		s, err := r.loadSource(p)
		return s, req, err
	case r.hold.keepsPlans, receipt != fingerprint(saved) && (hasReceipt || !keepsEveryLine(saved, incoming)):
		p, req.RenamedFrom = free, earlier.ID
		r.catalog.NoteMoved(earlier.ID, p.ID)
		r.snapshot.Warn(earlier.ID, problem.New("it may hold edits of yours, so the revised plan was saved as %s, which takes over its ticks and todos", p.ID).
			Hint("copy over what you want to keep, then delete %s", earlier.ID))
	}
	s, err := r.writeSaved(p, saved, incoming)
	return s, req, err
}

func (r *run) savedPlan(name string, nth int) (catalog.Plan, error) {
	if err := checkPlanName(name); err != nil {
		return catalog.Plan{}, err
	}
	if nth > 1 {
		name += "-" + strconv.Itoa(nth)
	}
	id := savedPlans + "/" + name + ".md"
	p := catalog.Plan{ID: id, Path: filepath.Join(r.Root, id)}
	return p, r.CheckWrite(p.Path)
}

func (r *run) lockSavedPlans(p catalog.Plan) (release func(), err error) {
	files := disk.From(r.ctx)
	if err := files.MkdirAll(filepath.Dir(p.Path)); err != nil {
		return nil, problem.File("create", savedPlans, err)
	}
	if release, err = files.LockForEdit(r.ctx, p.Path, r.config.GuardWait); err != nil {
		return nil, problem.File("lock", p.ID, err)
	}
	return release, nil
}

// findSaved returns the newest copy of the same plan under a name, if any, and the
// first free name. Many different plans are titled "Plan".
func (r *run) findSaved(name string, incoming *marker.Version) (earlier, free catalog.Plan, err error) {
	earlier.Err = fs.ErrNotExist
	for nth := 1; ; nth++ {
		p, err := r.savedPlan(name, nth)
		if moved := r.catalog.NewestID(p.ID); err != nil || !disk.Exists(p.Path) && (moved == p.ID || !strings.HasPrefix(moved, savedPlans)) {
			return earlier, p, err
		}
		if saved, err := r.load(p); err == nil && (len(saved.Steps) == 0 || len(saved.Follow(incoming)) > 0) {
			earlier = p
		}
	}
}

// writeSaved keeps the ticks and skips of the earlier copy, which may be nil: progress lives nowhere else.
func (r *run) writeSaved(p catalog.Plan, earlier, incoming *marker.Version) (*view.Source, error) {
	var done []int
	skipped := map[string][]int{} // by reason
	if earlier != nil {
		became := earlier.Follow(incoming)
		if len(became) == 0 { // with --name, even another plan keeps the ticks of the steps that it shares
			became = match.Follow(earlier.Items(), incoming.Items())
		}
		for from, to := range became {
			if earlier.IsDone(from) && incoming.CanTick(to) {
				done = append(done, to)
			} else if box := earlier.Box(from); box.Struck && incoming.CanTick(to) && !incoming.IsDone(to) {
				skipped[box.Note] = append(skipped[box.Note], to)
			}
		}
	}
	data, err := incoming.Set(provider.Done, "", done...)
	if err != nil {
		return nil, err
	}
	for reason, numbers := range skipped {
		// A step that cannot be struck stays open, and the earlier copy still has its reason.
		if v, err := r.parse(p.ID, data); err == nil {
			if struck, err := v.Set(provider.Dropped, reason, numbers...); err == nil {
				data = struck
			}
		}
	}
	old, err := r.readPlan(p)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if judged := r.loaded[p.ID]; judged != nil {
		old = judged.Data // an edit since then must stop the replacement
	}
	if r.loaded[p.ID], err = r.parse(p.ID, data); err != nil {
		return nil, err
	}
	s, _ := r.loadSource(p)
	s.Wrote = !bytes.Equal(old, data)
	if s.Wrote && r.mode == writing {
		files, temp := disk.From(r.ctx), filepath.Join(filepath.Dir(p.Path), disk.PlanTemp)
		if old == nil {
			err = files.Replace(disk.Replacement{Path: p.Path, Data: data, Temp: temp, Durable: true})
		} else {
			err = files.ReplaceUnchanged(p.Path, temp, old, data)
		}
		if err != nil {
			return nil, problem.File("write", p.ID, err)
		}
	}
	if !s.Wrote {
		return s, nil
	}
	return s, receipts.Save(r.state, memory.Digest(p.ID), fingerprint(incoming))
}

// tickedBoxes returns the numbers of the steps and sub-steps that are done.
func tickedBoxes(v *marker.Version) (numbers []int) {
	for _, item := range v.Items() {
		numbers = append(append(numbers, item.Number), v.Book.Descendants(item.Number)...)
	}
	return slices.DeleteFunc(numbers, func(n int) bool { return !v.IsDone(n) })
}

// unticked returns a plan's text with every box open.
func unticked(v *marker.Version) string {
	data, err := v.Set(provider.Open, "", tickedBoxes(v)...)
	if err != nil {
		data = v.Data
	}
	return string(data)
}

// fingerprint changes with any edit but a tick.
func fingerprint(v *marker.Version) string { return memory.Digest(unticked(v)) }

func hasNewTicks(saved, incoming *marker.Version) bool {
	return slices.ContainsFunc(tickedBoxes(incoming), func(n int) bool { return !saved.IsDone(incoming.Follow(saved)[n]) })
}

func keepsEveryLine(saved, incoming *marker.Version) bool {
	kept := map[string]bool{}
	for line := range strings.Lines(unticked(incoming)) {
		kept[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(unticked(saved)) {
		if line = strings.TrimSpace(line); line != "" && !kept[line] {
			return false
		}
	}
	return true
}

func slugOfTitle(data []byte) string {
	file, _ := text.Decode(data)
	for line := range strings.Lines(text.WithLF(file.Text)) {
		if !strings.HasPrefix(line, "#") {
			continue
		}
		words := strings.FieldsFunc(strings.ToLower(text.Shorten(line, 60)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if len(words) > 0 {
			return strings.Join(words, "-")
		}
	}
	return "plan"
}

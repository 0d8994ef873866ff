package engine

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// savedPlans is where plans that came without a file are kept, from the root.
const savedPlans = ".pi/plans"

// savedPlanFile returns where to keep a plan, by default under its first heading.
func (r *run) savedPlanFile(name string, data []byte) (planFile, error) {
	if name == "" {
		return r.unclaimedPlanFile(slugOfTitle(data), data)
	}
	name = strings.TrimSuffix(name, ".md")
	if name == "" || name[0] == '.' || strings.ContainsAny(name, `/\:`) || text.Line(name) != name {
		return planFile{}, problem.Usage(problem.New("%q cannot be a plan's name", name).Hint("give --name a plain file name, such as auth"))
	}
	id := savedPlans + "/" + name + ".md"
	file := planFile{id, filepath.Join(r.Root, id)}
	return file, r.CheckWrite(file.path)
}

// unclaimedPlanFile numbers a name that another plan has: many are titled
// "Plan", and the saved copy may be the only one.
func (r *run) unclaimedPlanFile(slug string, data []byte) (planFile, error) {
	incoming, invalid := plan.Parse(data, plan.Options{})
	if invalid == nil {
		incoming, invalid = plan.Parse(incoming.AddBoxes(), plan.Options{})
	}
	for name, n := slug, 2; ; name, n = slug+"-"+strconv.Itoa(n), n+1 {
		file, err := r.savedPlanFile(name, nil)
		if err != nil || invalid != nil || !disk.Exists(file.path) {
			return file, err
		}
		saved, err := r.loadPlan(file)
		if err == nil && (len(saved.List.Items) == 0 || likeness(saved.List.Items, incoming.List("").Items) >= samePlanLikeness) {
			return file, nil
		}
	}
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

// savePlan writes a plan to its file. Steps that were ticked in the file stay
// ticked, because progress lives nowhere else.
func (r *run) savePlan(file planFile, data []byte, addBoxes bool) (*Source, error) {
	incoming, err := r.parsePlan(file.id, data)
	if err == nil && addBoxes {
		data = incoming.AddBoxes()
		incoming, err = r.parsePlan(file.id, data)
	}
	if err != nil {
		return nil, err
	}
	files := disk.From(r.ctx)
	if !r.dry {
		if err := files.MkdirAll(filepath.Dir(file.path)); err != nil {
			return nil, problem.File("create", savedPlans, err)
		}
		release, err := files.LockForEdit(r.ctx, file.path, r.config.GuardWait)
		if err != nil {
			return nil, problem.File("lock", file.id, err)
		}
		defer release()
	}
	old, err := r.readPlan(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if saved, err := r.parsePlan(file.id, old); err == nil {
		if data, err = incoming.Tick(stillDone(saved, incoming)...); err != nil {
			return nil, err
		}
	}
	s, err := r.planSource(file, data)
	if err != nil {
		return nil, err
	}
	if s.Wrote = !bytes.Equal(old, data); s.Wrote && !r.dry {
		temp := filepath.Join(filepath.Dir(file.path), ".todosync-plan.tmp")
		if err := files.Replace(disk.Replacement{Path: file.path, Data: data, Temp: temp, Durable: true}); err != nil {
			return nil, problem.File("write", file.id, err)
		}
	}
	return s, nil
}

func stillDone(saved, incoming *plan.Plan) []int {
	var numbers []int
	for from, to := range followSteps(saved, incoming) {
		if saved.Steps[from-1].State == provider.Done && incoming.Steps[to-1].State != provider.Dropped {
			numbers = append(numbers, to)
		}
	}
	return numbers
}

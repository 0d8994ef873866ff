package tasklist

import (
	"slices"
	"strconv"
	"strings"
)

// editBlockers returns a task's blockers after an update.
func (d *draft) editBlockers(task Task, call Call) ([]int, error) {
	removed, present := map[int]bool{}, map[int]bool{}
	for _, id := range call.RemoveBlockedBy {
		removed[id] = true
	}
	var blockers []int
	for _, id := range task.BlockedBy {
		if !removed[id] {
			present[id], blockers = true, append(blockers, id)
		}
	}
	for _, id := range call.AddBlockedBy {
		if id == task.ID {
			return nil, reject("name another task", "task #%d cannot be blocked by itself", id)
		}
		if err := d.checkBlocker(id); err != nil {
			return nil, err
		}
		if !present[id] {
			present[id], blockers = true, append(blockers, id)
		}
	}
	if len(call.AddBlockedBy) == 0 {
		return blockers, nil
	}
	edges := make(map[int][]int, len(d.Tasks))
	for _, t := range d.Tasks {
		edges[t.ID] = t.BlockedBy
	}
	edges[task.ID] = slices.Concat(task.BlockedBy, call.AddBlockedBy)
	if cycle := findCycle(edges, append([]Task{task}, d.Tasks...)); cycle != nil {
		return nil, reject("first remove one of those blockers", "the blockers would form a cycle: %s", joinIDs(cycle, " → "))
	}
	return blockers, nil
}

// findCycle returns a path that ends where it begins, or nil. It searches from
// each task in turn.
func findCycle(edges map[int][]int, tasks []Task) []int {
	var path []int
	onPath, cleared := map[int]bool{}, map[int]bool{}
	var visit func(id int) bool
	visit = func(id int) bool {
		if cleared[id] {
			return false
		}
		path = append(path, id)
		if onPath[id] {
			return true
		}
		onPath[id] = true
		if slices.ContainsFunc(edges[id], visit) {
			return true
		}
		cleared[id], path = true, path[:len(path)-1]
		return false
	}
	for _, t := range tasks {
		if visit(t.ID) {
			return path[slices.Index(path, path[len(path)-1]):]
		}
	}
	return nil
}

func joinIDs(ids []int, separator string) string {
	const most = 20
	var words []string
	for _, id := range ids[:min(len(ids), most)] {
		words = append(words, "#"+strconv.Itoa(id))
	}
	if len(ids) > most {
		words = append(words, "…")
	}
	return strings.Join(words, separator)
}

package channel

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
)

// abandonedAfter is the age from which a request is not applied. A living child would
// have withdrawn it by then, and the list may have changed since.
const abandonedAfter = 4 * Timeout

var errTaken = errors.New("the request was withdrawn, or another watcher has it")

// A Parent answers the requests for one list. Make one only for a session whose
// list todosync keeps: it takes requests that pi-todo-parent would otherwise get.
type Parent struct {
	Store  tasklist.Store
	List   string
	Getenv func(string) string
}

// A Round is what one look at the channels did.
type Round struct {
	// Changes are the results of the requests that changed the list, in order.
	Changes []tasklist.Result
	// Problems are refused directories and replies that could not be written.
	Problems []error
}

// Answer answers the requests that are waiting, oldest first.
func (p Parent) Answer(ctx context.Context) Round { return p.answer(ctx, func(string) {}) }

// answer calls visit for each directory just before it reads it.
func (p Parent) answer(ctx context.Context, visit func(dir string)) (round Round) {
	if p.Store.DryRun {
		return round
	}
	note := func(err error) {
		// Children and pi-subagents remove channels at any time.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			round.Problems = append(round.Problems, err)
		}
	}
	var waiting []exchange
	for _, root := range Roots(p.Getenv) {
		if err := checkRoot(root, false); err != nil {
			note(err)
			continue
		}
		waiting = append(waiting, scan(ctx, root, visit)...)
	}
	slices.SortFunc(waiting, func(a, b exchange) int { return cmp.Compare(a.id, b.id) })
	for _, x := range waiting {
		if ctx.Err() != nil {
			break
		}
		result, err := p.answerOne(ctx, x)
		note(err)
		if result.Changed {
			round.Changes = append(round.Changes, result)
		}
	}
	return round
}

func scan(ctx context.Context, root string, visit func(dir string)) (waiting []exchange) {
	files := disk.From(ctx)
	visit(root)
	channels, _ := files.List(root)
	for _, entry := range channels {
		if !entry.IsDir() {
			continue
		}
		channel := filepath.Join(root, entry.Name())
		visit(channel)
		visit(filepath.Join(channel, "requests"))
		requests, _ := files.List(filepath.Join(channel, "requests"))
		for _, file := range requests {
			if id, ok := strings.CutSuffix(file.Name(), ".json"); ok && strings.HasPrefix(id, namePrefix) {
				waiting = append(waiting, exchange{channel, id})
			}
		}
	}
	return waiting
}

// answerOne leaves alone whatever is not plainly a request to this list.
func (p Parent) answerOne(ctx context.Context, x exchange) (tasklist.Result, error) {
	if err := checkDirs(false, x.channel, filepath.Dir(x.requestPath())); err != nil {
		return tasklist.Result{}, err
	}
	var req struct {
		Type    string          `json:"type"`
		Session string          `json:"orchestratorSessionId"`
		Params  json.RawMessage `json:"params"`
	}
	readable := readMessage(ctx, x.requestPath(), &req) == nil
	session := text.Trim(req.Session)
	if !readable || req.Type != requestType || session == "" || session != p.List {
		return tasklist.Result{}, nil
	}
	if info, err := os.Lstat(x.requestPath()); err != nil || time.Since(info.ModTime()) > abandonedAfter {
		x.take()
		return tasklist.Result{}, err
	}
	if err := checkDirs(true, filepath.Dir(x.replyPath())); err != nil {
		return tasklist.Result{}, err
	}

	result, taken, err := p.apply(ctx, x, req.Params)
	_, statErr := os.Lstat(x.replyPath())
	isAnswered := statErr == nil
	if !taken || errors.Is(err, tasklist.ErrRepeated) && isAnswered {
		return tasklist.Result{}, nil
	}
	answer := reply{OK: err == nil, Op: result.Op, Tasks: result.Tasks, Session: session, NextID: result.NextID, Revision: result.Revision}
	answer.Project = p.Store.Project.Root
	if err != nil {
		answer.Error, answer.Hint = err.Error(), problem.HintOf(err)
	}
	if err := publish(ctx, x.replyPath(), answer); err != nil {
		return result, problem.File("write", x.replyPath(), err)
	}
	return result, nil
}

// apply takes the request as late as it can, under the list's lock, so that the
// child can withdraw it for as long as the parent is kept waiting.
func (p Parent) apply(ctx context.Context, x exchange, params []byte) (result tasklist.Result, taken bool, err error) {
	take := func() error {
		taken = x.take()
		if !taken {
			return errTaken
		}
		return nil
	}
	call, err := tasklist.ParseCall(params)
	switch {
	case err != nil:
	case call.Action.Writes():
		result, err = p.Store.Answer(ctx, p.List, call, tasklist.Request{ID: x.id, Take: take})
	default:
		result, err = p.Store.Apply(ctx, p.List, call)
	}
	if !taken && !errors.Is(err, errTaken) && ctx.Err() == nil {
		taken = x.take()
	}
	return result, taken, err
}

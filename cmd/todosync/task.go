package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
)

// A listChoice is the list that a command works on.
type listChoice struct {
	name   string
	parent bool
}

func (c *listChoice) addFlags(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&c.name, "list", "", "the list's `NAME` (default $TODOSYNC_LIST, else $PI_SESSION_ID, else default)")
	flags.BoolVar(&c.parent, "parent", false, "use the list of the session that spawned this process")
}

func (c *listChoice) apply(ctx context.Context, cli *program, call tasklist.Call) (tasklist.Result, *view.Snapshot, error) {
	a, err := cli.open(ctx)
	switch {
	case err != nil:
		return tasklist.Result{}, nil, err
	case c.parent:
		return a.ApplyParentTask(ctx, text.Trim(c.name), call)
	}
	return a.ApplyTask(ctx, tasklist.ChooseName(c.name, cli.getenv), call)
}

func newTask(cli *program) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "task ACTION",
		Short: "Keep a task list, for an agent that has no todo tool",
		Long: `Task changes a list in .pi/todosync/lists, then mirrors it. Any number of
processes may write at once, and a rejected call changes nothing.
With --json every result holds the whole list.

For --parent and "todosync watch --list", a list's name is an address across all
of your projects, so give a list that is watched a name of its own.`,
		Example: `  todosync task create "Draft the schema" "Write the migration"
  todosync task update 1 --status in_progress
  todosync task list
  todosync task update 2 --status completed --parent`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return problem.New("task needs an action").Hint(tasklist.ActionsHint)
			}
			return problem.New("unknown action %q for %q", args[0], cmd.CommandPath()).Hint(tasklist.ActionsHint)
		},
		Run: func(*cobra.Command, []string) {}, // cobra checks Args only for a command that has Run
	}
	var choice listChoice
	choice.addFlags(cmd)
	for _, action := range taskActions() {
		cmd.AddCommand(action.command(cli, &choice))
	}
	cmd.AddCommand(newTaskMirror(cli, &choice))
	return cmd
}

func newTaskMirror(cli *program, choice *listChoice) *cobra.Command {
	return &cobra.Command{
		Use:     "mirror",
		Short:   "Mirror the list without changing it",
		Long:    "Mirror brings a list's todos up to date, and brings back a list that was forgotten.",
		Example: "  todosync task mirror --list release",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if choice.parent {
				return problem.Usage(problem.New("a parent mirrors its own list").Hint("name a list of this project with --list"))
			}
			a, err := cli.open(cmd.Context())
			if err != nil {
				return err
			}
			return cli.finish(a.ReviveList(cmd.Context(), tasklist.ChooseName(choice.name, cli.getenv)))
		},
	}
}

// A taskAction is one subcommand of task.
type taskAction struct {
	action                tasklist.Action
	operand               string
	short, long, examples string
	flags                 []string
}

func taskActions() []taskAction {
	return []taskAction{
		{
			tasklist.Create, "SUBJECT...", "Add tasks",
			"Create adds a pending task for each subject: all of them, or none.\nA new task is pending whatever --status says.",
			`create "Draft the schema" "Write the migration"` + "\n" + `create "Deploy" --blocked-by 1,2 --active-form Deploying`,
			[]string{"description", "active-form", "note", "owner", "metadata", "blocked-by", "status"},
		},
		{
			tasklist.Update, "ID", "Change a task",
			"Update changes the fields that are given. An empty value clears one.\nA completed task cannot be reopened, and a deleted one stays deleted.",
			`update 1 --status completed` + "\n" + `update 2 --note "waiting for the API key"`,
			[]string{"status", "subject", "description", "active-form", "note", "owner", "metadata", "blocked-by", "add-blocked-by", "remove-blocked-by"},
		},
		{
			tasklist.Delete, "ID", "Drop a task",
			"Delete marks a task deleted and drops its todo. Its id is never used again.",
			`delete 3 --note "covered by task 2"`, []string{"note"},
		},
		{
			tasklist.Clear, "", "Remove every task",
			"Clear empties the list and drops its todos, which keep their notes.",
			"clear --list release", nil,
		},
		{
			tasklist.List, "", "Show the tasks",
			"List shows the tasks that are not deleted, or those with one status.",
			"list\nlist --status deleted", []string{"status", "include-deleted"},
		},
		{tasklist.Get, "ID", "Show one task in full", "Get shows every field of a task, even a deleted one.", "get 2", nil},
	}
}

func (t taskAction) command(cli *program, choice *listChoice) *cobra.Command {
	const lead = "  todosync task "
	call := taskCall{Call: tasklist.Call{Action: t.action}}
	cmd := &cobra.Command{
		Use:     strings.TrimSpace(string(t.action) + " " + t.operand),
		Short:   t.short,
		Long:    t.long,
		Example: lead + strings.ReplaceAll(t.examples, "\n", "\n"+lead),
		Args:    t.checkOperands,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := setOperands(&call.Call, args); err != nil {
				return err
			}
			return cli.printTaskResult(t.run(cmd.Context(), cli, choice, call))
		},
		ValidArgsFunction: func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if t.operand != "ID" || len(args) > 0 || choice.parent {
				return nil, cobra.ShellCompDirectiveNoFileComp
			}
			return completeTasks(cmd.Context(), cli, choice), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		},
	}
	for _, name := range t.flags {
		addTaskFlag(cmd, name, &call)
	}
	return cmd
}

func (t taskAction) run(ctx context.Context, cli *program, choice *listChoice, call taskCall) (tasklist.Result, *view.Snapshot, error) {
	if call.clearsBlockers {
		// A call removes blockers only by id, so fetch the ids first. The parent that answers
		// may be another program, so no new kind of call can do this.
		got, snapshot, err := choice.apply(ctx, cli, tasklist.Call{Action: tasklist.Get, ID: call.ID})
		got.Action = t.action
		if err != nil {
			return got, snapshot, err
		}
		// No task blocks itself, so its own id makes this an update even if it has no blockers.
		call.RemoveBlockedBy = append(call.RemoveBlockedBy, *call.ID)
		if task := got.Op.Task; task != nil {
			call.RemoveBlockedBy = append(call.RemoveBlockedBy, task.BlockedBy...)
		}
	}
	result, snapshot, err := choice.apply(ctx, cli, call.Call)
	if err != nil && strings.HasSuffix(err.Error(), tasklist.ErrNoField.Error()) { // a parent's error arrives as text, so errors.Is cannot find it
		result.Hint = "give a value for one of --" + strings.Join(t.flags, ", --")
		err = problem.New("%w", err).Hint("%s", result.Hint)
	}
	return result, snapshot, err
}

func (t taskAction) checkOperands(_ *cobra.Command, args []string) error {
	switch {
	case t.operand == "" && len(args) > 0:
		return fmt.Errorf("task %s takes no argument, but got %q", t.action, args[0])
	case t.operand == "ID" && len(args) != 1:
		return fmt.Errorf("task %s needs exactly one id", t.action)
	case t.action == tasklist.Create && len(args) == 0:
		return errors.New("task create needs a subject")
	}
	return nil
}

func setOperands(call *tasklist.Call, args []string) error {
	switch {
	case len(args) == 0:
	case call.Action != tasklist.Create:
		id, err := parseTaskID(args[0])
		if err != nil {
			return problem.New("%w", err).Hint(`run "todosync task list" to see the ids`)
		}
		call.ID = &id
	case len(args) == 1:
		call.Subject = &args[0]
	case call.Description != nil || call.ActiveForm != nil:
		return problem.New("--description and --active-form belong to one task, but there are %d subjects", len(args)).
			Hint("put a subject of several words in quotes, or create the tasks one at a time")
	default:
		for _, subject := range args {
			call.Subject = &subject
			call.Tasks = append(call.Tasks, call.Fields)
		}
		call.Fields = tasklist.Fields{}
	}
	return nil
}

func parseTaskID(word string) (int, error) {
	id, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(word), "#"))
	if err != nil {
		return 0, fmt.Errorf("%q is not a task's id", word)
	}
	return id, nil
}

func completeTasks(ctx context.Context, cli *program, choice *listChoice) (words []string) {
	result, _, _ := choice.apply(ctx, cli, tasklist.Call{Action: tasklist.List})
	for _, task := range result.Concerned() {
		words = append(words, strconv.Itoa(task.ID)+"\t"+text.Line(text.Shorten(task.Title(), 60)))
	}
	return words
}

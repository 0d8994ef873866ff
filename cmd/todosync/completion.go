package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// addCompletion teaches the shell each command's arguments, from its usage line.
func addCompletion(a *app, root *cobra.Command) {
	choices := func(values ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	}
	for _, cmd := range root.Commands() {
		switch {
		case strings.Contains(cmd.Use, "SOURCE"):
			cmd.ValidArgsFunction = a.completePlans
		case strings.Contains(cmd.Use, "STEP"):
			cmd.ValidArgsFunction = a.completeSteps
			_ = cmd.RegisterFlagCompletionFunc("by", choices(engine.ByPosition, engine.ByLabel))
		case cmd.Use == cmd.Name() && !cmd.HasSubCommands():
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
	_ = root.RegisterFlagCompletionFunc("plan", a.completePlans)
	_ = root.RegisterFlagCompletionFunc("provider", choices(project.ProviderChoices()...))
	_ = root.RegisterFlagCompletionFunc("numbering", choices(project.OwnNumbering, project.PlannotatorNumbering))
	_ = root.MarkPersistentFlagDirname("dir")
	_ = root.MarkPersistentFlagDirname("directory")

	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(todosync completion bash)"
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() } // or cobra accepts any shell
	for _, shell := range completion.Commands() {
		shell.Example = "  todosync completion " + shell.Name()
	}
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  todosync help done"
}

// completePlans offers the project's plans. Where none fits, the shell offers files.
func (a *app) completePlans(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	e, err := a.engine(cmd.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return slices.DeleteFunc(e.PlanPaths(cmd.Context()), func(path string) bool {
		return !strings.HasPrefix(path, typed) || slices.Contains(args, path) || text.Line(path) != path
	}), cobra.ShellCompDirectiveDefault
}

// completeSteps offers done the open steps and reopen the others, with their text.
func (a *app) completeSteps(cmd *cobra.Command, args []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	e, err := a.engine(cmd.Context())
	if err != nil {
		return nil, directive
	}
	report, err := e.Current(cmd.Context())
	if err != nil {
		return nil, directive
	}
	s := report.Sources[0]
	for i, item := range s.List.Items {
		number, fits := strconv.Itoa(item.Number), engine.IsOpen(item)
		if cmd.Name() == "reopen" {
			fits = item.State != provider.Dropped && (item.State != provider.Open || s.Todos[i].Closed)
		}
		if fits && strings.HasPrefix(number, typed) && !slices.Contains(args, number) {
			offers = append(offers, cobra.CompletionWithDesc(number, text.Shorten(text.Line(item.Text), 72)))
		}
	}
	return offers, directive
}

package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// addCompletion teaches the shell each command's arguments, from its usage line.
func addCompletion(cli *program, root *cobra.Command) {
	choices := func(values ...string) cobra.CompletionFunc {
		return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	}
	for _, cmd := range root.Commands() {
		switch {
		case strings.Contains(cmd.Use, "SOURCE"):
			cmd.ValidArgsFunction = cli.completePlans
		case strings.Contains(cmd.Use, "PLAN"):
			cmd.ValidArgsFunction = cli.completeNames
		case strings.Contains(cmd.Use, "ID"):
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		case strings.Contains(cmd.Use, "STEP"):
			cmd.ValidArgsFunction = cli.completeSteps
			_ = cmd.RegisterFlagCompletionFunc("by", choices(address.ByPosition, address.ByLabel))
		case cmd.Use == cmd.Name() && !cmd.HasSubCommands():
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
	}
	_ = root.RegisterFlagCompletionFunc("plan", cli.completePlans)
	_ = root.RegisterFlagCompletionFunc("provider", choices(project.ProviderChoices()...))
	_ = root.RegisterFlagCompletionFunc("numbering", choices(project.OwnNumbering, project.PlannotatorNumbering))
	_ = root.MarkPersistentFlagDirname("dir")
	_ = root.MarkPersistentFlagDirname("directory")

	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Example = "  source <(todosync completion bash)"
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() } // without RunE, cobra reports no error for an unknown shell
	for _, shell := range completion.Commands() {
		shell.Example = "  todosync completion " + shell.Name()
	}
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Example = "  todosync help done"
}

// completePlans offers the paths of the plans in use and, once a letter has been
// typed, the names of all. Where none fits, the shell offers files.
func (cli *program) completePlans(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	paths, names := cli.planWords(cmd)
	if offers := matchingWords(paths, args, typed); typed == "" && len(offers) > 0 {
		return offers, cobra.ShellCompDirectiveDefault
	}
	return matchingWords(append(paths, names...), args, typed), cobra.ShellCompDirectiveDefault
}

func (cli *program) completeNames(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	_, names := cli.planWords(cmd)
	return matchingWords(names, args, typed), cobra.ShellCompDirectiveDefault
}

func (cli *program) planWords(cmd *cobra.Command) (paths, names []string) {
	if a, err := cli.open(cmd.Context()); err == nil {
		return a.PlanWords(cmd.Context())
	}
	return nil, nil
}

// matchingWords returns the words that begin with typed, are not among args yet, and have no control characters.
func matchingWords(words, args []string, typed string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return !strings.HasPrefix(word, typed) || slices.Contains(args, word) || text.Line(word) != word
	})
}

// completeSteps offers the open steps and sub-steps, or for "reopen" those that are not open.
// Where none fits, it offers the names of plans, each with its colon.
func (cli *program) completeSteps(cmd *cobra.Command, args []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	a, err := cli.open(cmd.Context())
	if err != nil {
		return nil, directive
	}
	prefix := typed[:strings.LastIndexByte(typed, ':')+1]
	snapshot, err := a.ShowPlan(cmd.Context(), strings.TrimSuffix(prefix, ":"))
	for _, s := range snapshot.Sources {
		offer := func(item *provider.Item, isClosed bool) {
			fits := progress.IsOpen(item)
			if cmd.Name() == "reopen" {
				fits = item.State != provider.Open || isClosed
			}
			if !fits {
				return
			}
			// What has been typed chooses between a step's position and its label.
			for _, word := range []string{prefix + s.Lead(item.Number), prefix + item.Address} {
				if strings.HasPrefix(word, typed) && !slices.Contains(args, word) {
					offers = append(offers, cobra.CompletionWithDesc(word, text.Shorten(text.Line(item.Text), 72)))
					return
				}
			}
		}
		for i := range s.List.Items {
			item := &s.List.Items[i]
			offer(item, s.Todos[i].Closed)
			for j := range item.Substeps {
				if item.State != provider.Dropped {
					offer(&item.Substeps[j], false)
				}
			}
		}
	}
	if len(offers) > 0 || prefix != "" || typed == "" && err == nil {
		return offers, directive
	}
	_, names := a.PlanWords(cmd.Context())
	for _, name := range matchingWords(names, nil, typed) {
		offers = append(offers, name+":")
	}
	return offers, directive | cobra.ShellCompDirectiveNoSpace
}

package main

// The flags and arguments that several commands share.

import (
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// maxName is in characters.
const maxName = 200

func (cli *program) addAsFlag(cmd *cobra.Command) {
	cmd.Flags().Func("as", "your `NAME` in claims (default your agent's session, else the work tree)", func(name string) error {
		cli.config.As = text.Trim(text.Line(name))
		if cli.config.As == "" || text.Shorten(cli.config.As, maxName) != cli.config.As {
			return problem.New("a name has 1 to %d characters", maxName)
		}
		return nil
	})
}

func addByFlag(cmd *cobra.Command, by *string) {
	cmd.Flags().StringVar(by, "by", "", "read a bare number as a position or as a label")
}

func checkSteps(req app.StepRequest, needsOne bool) error {
	if !slices.Contains([]string{"", address.ByPosition, address.ByLabel}, req.By) {
		return problem.Usage(problem.New("unknown value %q for --by", req.By).Hint("use position or label"))
	}
	if needsOne && !req.NamesSteps() {
		return problem.Usage(problem.New("no step is named").Hint(`give its number; "todosync status" shows them`))
	}
	return nil
}

func addSelectionFlags(cmd *cobra.Command, sel *app.Selection) {
	cmd.Flags().BoolVar(&sel.Session, "session", false, "use the pi session in $PI_SESSION_FILE, else the project's newest")
	addLeafFlag(cmd, &sel.Leaf)
}

func addLeafFlag(cmd *cobra.Command, leaf *string) {
	cmd.Flags().StringVar(leaf, "leaf", "", "follow the branch of a pi session that ends at the entry `ID`")
}

func addHookNoTickFlag(cmd *cobra.Command, noTick *bool) {
	cmd.Flags().BoolVar(noTick, "no-tick", false, "let markers close todos and leave the plan alone")
}

// A waitFlag is a duration that also takes a bare number of seconds.
type waitFlag time.Duration

func (w *waitFlag) String() string { return time.Duration(*w).String() }
func (w *waitFlag) Type() string   { return "duration" }

func (w *waitFlag) Set(value string) error {
	if _, err := strconv.ParseFloat(value, 64); err == nil {
		value += "s"
	}
	d, err := time.ParseDuration(value)
	if err != nil || d < 0 {
		return errors.New("want a duration such as 500ms or 2s")
	}
	*w = waitFlag(d)
	return nil
}

// optionalArg returns the first argument, or "" if there is none.
func optionalArg(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

type portFlag uint16

func (p *portFlag) String() string { return strconv.Itoa(int(*p)) }
func (p *portFlag) Type() string   { return "int" }

func (p *portFlag) Set(value string) error {
	n, err := strconv.ParseUint(value, 10, 16)
	if err != nil {
		return errors.New("want a number up to 65535, such as 7420")
	}
	*p = portFlag(n)
	return nil
}

package install

import (
	"context"
	"regexp"
)

// A Client holds the rules that are particular to one agent's settings. Each function may be nil.
type Client struct {
	Title string
	// Syntax is what the agent accepts in its settings beyond JSON.
	Syntax Syntax
	// LocalPath, if set, is a second file for the hook, which is the user's own and is not committed.
	LocalPath string
	// NeedsTrust is true if the agent skips a changed entry until the user has trusted it again.
	NeedsTrust bool
	// HasHookElsewhere reports whether the agent is given a hook that Install did not
	// write in this project, such as a plugin's.
	HasHookElsewhere func(context.Context, Site) bool
	// Check says why the agent, started in site.Cwd, would not run the installed hook.
	Check func(context.Context, Site, Settings) []Finding
	// TodoToolNote says how to turn the agent's todo tool on, or returns "" if it is on.
	TodoToolNote func(context.Context, Site) string
	// Instructions says which files the agent reads for a project's instructions.
	Instructions func(context.Context, Site) Instructions
}

func todoToolNotes(ctx context.Context, site Site, noteOf func(context.Context, Site) string) []string {
	if noteOf == nil {
		return nil
	}
	if note := noteOf(ctx, site); note != "" {
		return []string{note + "; plans and markers work without one"}
	}
	return nil
}

// Instructions are the files from which one agent takes a project's instructions.
type Instructions struct {
	// Files are absolute. The first is the place for todosync's block, and need not exist.
	// There are none if the agent reads AGENTS.md alone, or is not used in the project.
	Files []string
	// Import matches where one file includes another, and captures the path. A match that
	// captures nothing is text to skip, such as a comment.
	Import *regexp.Regexp
	// Note, if set, tells the user what to do when no file of the project can take the block.
	Note string
}

package main

import "github.com/spf13/cobra"

// listCommands returns the commands of the agent-kept list.
func listCommands(*app) []*cobra.Command { return nil }

// Package extension holds the TypeScript file that pi loads, and installs it.
package extension

import (
	_ "embed" // for the extension's source

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/install"
)

//go:embed todosync.ts
var source install.TypeScript

// Installer writes the extension where pi looks for a project's own.
func Installer() install.Installer {
	return install.File{
		Kind: pi.Name, Path: pi.ExtensionPath, Code: source, Check: pi.CheckExtension, Unsealed: []string{"22592e91398737dd"},
		// The mark must stay as it is, or files that were installed earlier become someone else's.
		Mark:  `Written by "todosync hook install pi"`,
		Notes: []string{"pi loads it once the project is trusted (headless: pi -a); in a running pi, type /reload"},
	}
}

// Package safety holds no code. Its tests prove the promises of
// docs/guarantees.md across packages: against edits, other writers, failing
// disks, signals and hostile repositories.
package safety

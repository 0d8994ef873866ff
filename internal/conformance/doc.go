// Package conformance holds no code. Its tests run every provider through the same
// plan edits, notes, other writers, races and failing file operations.
//
// A new provider needs an adapter, and a line in the table in adapter_test.go.
package conformance

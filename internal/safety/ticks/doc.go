// Package ticks holds no code. Its test plays seeded histories of plans,
// branches, work trees, a colleague, sessions and crashes against the built
// binary and real git, and knows which step each marker's writer meant.
//
// After every action, no step is ticked unless it was reported, and no old
// marker ticks a step that was reopened. Every marker is in the journal, and
// every report ends in one of the outcomes that outcomes_test.go lists.
//
// To see the counts, to play more histories, and to play one again:
//
//	go test ./internal/safety/ticks -v
//	go test ./internal/safety/ticks -v -seeds 200 -timeout 1h
//	go test ./internal/safety/ticks -run TestSeveralPlans -first 17 -seeds 1
package ticks

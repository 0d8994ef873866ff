// Package live tests todosync in the real agents. Each runs with an empty
// environment, a scratch home and a made-up key, against one scripted model
// server, in a network namespace that has only loopback.
//
// The table "What works where" in docs/agents.md says which scenario runs in which agent.
package live

package hook

import (
	"slices"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/app"
)

// carriesBriefing reports whether a call is of a tool that is hooked only so that its result can brief the model.
func carriesBriefing(client agent.Agent, in agentPayload) bool {
	return in.Event == client.Hooks.AfterTool && slices.Contains(client.BriefsAfter, in.Tool)
}

// fitToSession adjusts an event's briefing to facts that only the transcript holds.
func fitToSession(ev *app.SessionEvent) {
	switch {
	case ev.Moment == app.AtTool && ev.Read.AwaitsSubagent:
		ev.CanTell = false // the answer may go to the sub-agent
	case ev.Moment == app.AtPrompt && ev.Read.IsReloaded:
		ev.Briefing = app.BriefAlways
	}
}

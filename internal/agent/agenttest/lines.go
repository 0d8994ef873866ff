package agenttest

import (
	"fmt"
	"strconv"
	"strings"
)

// PiHeader is the first line of a pi session.
const PiHeader = `{"type":"session","version":3,"id":"s1","cwd":"/proj"}` + "\n"

// PiEntry gives fields, which have no braces, an id and a parent.
func PiEntry(id, parent, fields string) string {
	return fmt.Sprintf(`{"id":%q,"parentId":%s,%s}`+"\n", id, strings.Replace(strconv.Quote(parent), `""`, "null", 1), fields)
}

// PiChain is a session whose entries e1, e2, ... form one branch.
func PiChain(entries ...string) string {
	session, parent := PiHeader, ""
	for i, fields := range entries {
		id := fmt.Sprint("e", i+1)
		session, parent = session+PiEntry(id, parent, fields), id
	}
	return session
}

// PiMessage returns the fields of a message's entry.
func PiMessage(role, fields string) string {
	return fmt.Sprintf(`"type":"message","message":{"role":%q,%s}`, role, fields)
}

// PiUser is a prompt.
func PiUser(text string) string { return PiMessage("user", fmt.Sprintf(`"content":%q`, text)) }

// PiSays is the model's text.
func PiSays(text string) string {
	return PiMessage("assistant", fmt.Sprintf(`"content":[{"type":"text","text":%q}]`, text))
}

// PiCalls is a message that calls tools.
func PiCalls(tools ...string) string {
	var blocks []string
	for _, tool := range tools {
		blocks = append(blocks, fmt.Sprintf(`{"type":"toolCall","name":%q}`, tool))
	}
	return PiMessage("assistant", `"content":[`+strings.Join(blocks, ",")+`]`)
}

// PiResult is a tool's result.
func PiResult(tool, details string) string {
	return PiMessage("toolResult", fmt.Sprintf(`"toolName":%q,"details":%s`, tool, details))
}

// PiCustom is an extension's entry.
func PiCustom(kind, data string) string {
	return fmt.Sprintf(`"type":"custom","customType":%q,"data":%s`, kind, data)
}

// OneTask is rpiv-todo's snapshot of a list of one.
func OneTask(subject string) string {
	return fmt.Sprintf(`{"tasks":[{"id":1,"subject":%q,"status":"pending"}],"nextId":2}`, subject)
}

// PiList is rpiv-todo's result with one task.
func PiList(subject string) string { return PiResult("todo", OneTask(subject)) }

// SigrunResult is a line with a result of the todo tool.
func SigrunResult(details string) string {
	return `{"kind":"pi.tool-result","id":1,"conversationId":1,"model":[{"role":"toolResult","toolName":"todo","isError":false,"details":` + details + "}]}\n"
}

// ClaudeUser is a line in the user's name.
func ClaudeUser(text string) string {
	return fmt.Sprintf(`{"type":"user","sessionId":"s1","message":{"content":%q}}`+"\n", text)
}

// ClaudeSays is a line of the model's text.
func ClaudeSays(text string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"text","text":%q}]}}`+"\n", text)
}

// ClaudeCall is a line that calls a tool.
func ClaudeCall(message, id, tool, input string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`+"\n", message, id, tool, input)
}

// ClaudeResult is a line with a call's result.
func ClaudeResult(id, result string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q}]},"toolUseResult":%s}`+"\n", id, result)
}

// CodexHeader is the first line of a rollout.
const CodexHeader = `{"type":"session_meta","payload":{"id":"s1"}}` + "\n"

// CodexItem is a line with the fields of a response item.
func CodexItem(fields string) string { return `{"type":"response_item","payload":{` + fields + "}}\n" }

// CodexMessage is a line with a message.
func CodexMessage(role, text string) string {
	return CodexItem(fmt.Sprintf(`"type":"message","role":%q,"content":[{"type":"output_text","text":%q}]`, role, text))
}

// CodexPlan is a call that sets a list of one step.
func CodexPlan(id, step string) string {
	arguments := fmt.Sprintf(`{"plan":[{"step":%q,"status":"pending"}]}`, step)
	return CodexItem(fmt.Sprintf(`"type":"function_call","name":"update_plan","call_id":%q,"arguments":%q`, id, arguments))
}

// CodexUpdated is the output of a CodexPlan.
func CodexUpdated(id string) string {
	return CodexItem(fmt.Sprintf(`"type":"function_call_output","call_id":%q,"output":"Plan updated"`, id))
}

// CodexRollsBack is a line that undoes turns.
func CodexRollsBack(turns int) string {
	return fmt.Sprintf(`{"type":"event_msg","payload":{"type":"thread_rolled_back","num_turns":%d}}`+"\n", turns)
}

// GeminiHeader is the first line of a chat.
const GeminiHeader = `{"sessionId":"s1","projectHash":"abc"}` + "\n"

// GeminiSays is a line with a message.
func GeminiSays(id, kind, text string) string {
	return fmt.Sprintf(`{"id":%q,"type":%q,"content":%q}`+"\n", id, kind, text)
}

// GeminiWrites is a message that sets a list of one task.
func GeminiWrites(id, title string) string {
	return fmt.Sprintf(`{"id":%q,"type":"gemini","toolCalls":[{"name":"write_todos","status":"success","args":{"todos":[{"description":%q}]}}]}`+"\n", id, title)
}

// GeminiSets is a line that replaces all messages.
func GeminiSets(messages ...string) string {
	return `{"$set":{"messages":[` + strings.ReplaceAll(strings.Join(messages, ","), "\n", "") + "]}}\n"
}

// GeminiRewinds is a line that undoes a message and all after it.
func GeminiRewinds(id string) string { return fmt.Sprintf(`{"$rewindTo":%q}`+"\n", id) }

// GeminiCopy is a message of the model's as compression writes it again.
func GeminiCopy(id, text string) string {
	return fmt.Sprintf(`{"id":%q,"type":"gemini","content":[{"text":%q}]}`+"\n", id, text)
}

// CodexSummary is a compaction summary, which is written as the model's message.
func CodexSummary(text string) string {
	return `{"metadata":{"compaction_output":true},` + CodexMessage("assistant", text)[1:]
}

// OpenCodeExport is a session with more fields in its header, and messages.
func OpenCodeExport(fields string, messages ...string) string {
	return `{"info":{"id":"ses_1"` + fields + `},"messages":[` + strings.Join(messages, ",") + "]}"
}

// OpenCodeSays is a message of an export, with more fields in its header.
func OpenCodeSays(id, role, fields, text string) string {
	return fmt.Sprintf(`{"info":{"id":%q,"role":%q%s},"parts":[{"type":"text","text":%q}]}`, id, role, fields, text)
}

// GeminiCall is one call for GeminiCalls. Its arguments and what it displayed are JSON.
func GeminiCall(tool, status, args, display string) string {
	return fmt.Sprintf(`{"name":%q,"status":%q,"args":%s,"resultDisplay":%s}`, tool, status, args, display)
}

// GeminiCalls is a message that calls tools.
func GeminiCalls(id string, calls ...string) string {
	return fmt.Sprintf(`{"id":%q,"type":"gemini","content":"","toolCalls":[%s]}`+"\n", id, strings.Join(calls, ","))
}

// CodexScript is a call of code mode.
func CodexScript(id, source string) string {
	return CodexItem(fmt.Sprintf(`"type":"custom_tool_call","name":"exec","call_id":%q,"input":%q`, id, source))
}

// Package mcp serves a task list as the tool "todo" over the Model Context
// Protocol. Calls are carried out in the order sent, each is answered even if
// the input ends first, and neither a rejected call nor a broken line ends the
// session.
package mcp

import (
	"context"
	"encoding/json"
	"io"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// A Server is one list, offered to one client.
type Server struct {
	Version string
	// Apply carries out a call. Its warnings are shown to the model.
	Apply func(context.Context, tasklist.Call) (tasklist.Result, []provider.Warning, error)
}

// Serve speaks the protocol until in ends, or ctx does.
func (s Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "todosync", Version: s.Version}, &sdk.ServerOptions{
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	server.AddTool(&sdk.Tool{
		Name: "todo", Title: "Task list", Description: tasklist.Description, InputSchema: json.RawMessage(tasklist.Schema),
		// The tool changes only the agent's own list, and a task that leaves it keeps its todo
		// and notes. Without both hints, Codex asks the user to approve each call.
		Annotations: &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)},
	}, func(callCtx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		// A signal must reach a call too, or a request to a parent would not be withdrawn.
		callCtx, cancel := context.WithCancel(callCtx)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		out := s.call(callCtx, req.Params.Arguments)
		if out.StructuredContent != nil && hidesText(req.ClientInfo()) {
			out.Meta, out.StructuredContent = sdk.Meta{resultKey: out.StructuredContent}, nil
		}
		return out, nil
	})
	lines := newWire(in, out)
	err := server.Run(ctx, &sdk.IOTransport{Reader: lines, Writer: lines, MaxLineLength: -1})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // a signal is how many clients stop a server
	}
	return err
}

// resultKey is where _meta holds the whole list for a client that [hidesText].
const resultKey = "todosync/result"

// hidesText reports whether a client gives its model a result's structured content
// in place of the text. That would be the whole list at each call, and no warning.
func hidesText(client *sdk.Implementation) bool {
	return client != nil && (client.Name == "claude-code" || client.Name == "codex-mcp-client")
}

// call reports every failure as the tool's result, where the model can read it.
func (s Server) call(ctx context.Context, arguments []byte) *sdk.CallToolResult {
	var result tasklist.Result
	var warnings []provider.Warning
	call, err := tasklist.ParseCall(arguments)
	if err == nil {
		result, warnings, err = s.Apply(ctx, call)
	}
	out := &sdk.CallToolResult{IsError: err != nil}
	var words string
	if err != nil && result.Error == "" {
		words = tasklist.ErrorText(err)
	} else {
		words, out.StructuredContent = result.Text(), result
	}
	for _, warning := range warnings[:min(len(warnings), 3)] {
		words += "\nWarning: " + text.Line(warning.Message)
	}
	out.Content = []sdk.Content{&sdk.TextContent{Text: words}}
	return out
}

package testkit

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
)

// A Response is one message of the scripted model. One with no call ends the run.
type Response struct {
	Thinking string     `json:"thinking,omitempty"`
	Text     string     `json:"text,omitempty"`
	Calls    []ToolCall `json:"calls,omitempty"`
}

// A ToolCall asks pi to run a tool.
type ToolCall struct {
	Tool string          `json:"tool"`
	Args json.RawMessage `json:"args,omitempty"`
}

// Say is a response of text alone.
func Say(text string) Response { return Response{Text: text} }

// Call is a response that calls one tool, with arguments in JSON.
func Call(tool, args string) Response {
	return Response{Calls: []ToolCall{{tool, json.RawMessage(args)}}}
}

// A Request is what the model saw before one response.
type Request struct {
	Messages []Message
}

// A Message is one of pi's messages.
type Message struct {
	Role     string
	Text     string // the text blocks, joined by line breaks
	ToolName string
	IsError  bool
	Details  json.RawMessage
	Raw      json.RawMessage // the whole message
}

// UnmarshalJSON flattens the content, which is a string or an array of blocks.
func (m *Message) UnmarshalJSON(data []byte) error {
	type fields Message
	var content struct{ Content json.RawMessage }
	if err := errors.Join(json.Unmarshal(data, (*fields)(m)), json.Unmarshal(data, &content)); err != nil {
		return err
	}
	m.Raw = bytes.Clone(data)
	var blocks []struct{ Type, Text string }
	if json.Unmarshal(content.Content, &m.Text) != nil && json.Unmarshal(content.Content, &blocks) == nil {
		var texts []string
		for _, block := range blocks {
			if block.Type == "text" {
				texts = append(texts, block.Text)
			}
		}
		m.Text = strings.Join(texts, "\n")
	}
	return nil
}

package tasklist

// Description tells a model what the tool is for. Each request pays for it and for
// the schema, so both leave out what a field's name or an error's hint says.
const Description = `Keep a task list that the user sees. create takes a subject, or several tasks; update, delete and get take an id. ` +
	`Set a task in_progress as you start it, and completed only once it is really done: that is final. ` +
	`If you delete a task or leave it open, say why in its note.`

// Schema is the JSON Schema of a [Call]. It is one flat object with no unions,
// which every model provider accepts.
const Schema = `{
  "type": "object",
  "required": ["action"],
  "properties": {
    "action": {"type": "string", "enum": ["create", "update", "delete", "clear", "list", "get"]},
    "id": {"type": "integer"},
    "subject": {"type": "string"},
    "description": {"type": "string"},
    "activeForm": {"type": "string", "description": "Label while in progress"},
    "status": {"type": "string", "enum": ["pending", "in_progress", "completed", "deleted"]},
    "note": {"type": "string"},
    "owner": {"type": "string"},
    "metadata": {"type": "object", "additionalProperties": true},
    "blockedBy": {"type": "array", "items": {"type": "integer"}, "description": "For create"},
    "addBlockedBy": {"type": "array", "items": {"type": "integer"}},
    "removeBlockedBy": {"type": "array", "items": {"type": "integer"}},
    "includeDeleted": {"type": "boolean"},
    "tasks": {
      "type": "array",
      "items": {
        "type": "object",
        "required": ["subject"],
        "properties": {
          "subject": {"type": "string"},
          "description": {"type": "string"},
          "activeForm": {"type": "string"},
          "note": {"type": "string"},
          "owner": {"type": "string"},
          "metadata": {"type": "object", "additionalProperties": true},
          "blockedBy": {"type": "array", "items": {"type": "integer"}}
        }
      }
    }
  }
}`

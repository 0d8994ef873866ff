package tasklist

// Description tells a model what the tool is for.
const Description = `Keep a task list for work that takes several steps. The list is saved, and the user can see it.
Actions:
- create: one task (subject), or several at once (tasks). New tasks are pending.
- update: change the task with this id. Set it in_progress when you start on it, and completed once its work is really done. A completed task cannot be reopened.
- delete: drop a task that is no longer needed, with a note that says why.
- list: show the tasks, or those with one status.
- get: show one task in full.
- clear: remove every task.
If a task cannot be finished, leave it open with a note that says what is left.`

// Schema is the JSON Schema of a [Call]. It is one flat object with no unions,
// which every model provider accepts.
const Schema = `{
  "type": "object",
  "required": ["action"],
  "properties": {
    "action": {"type": "string", "enum": ["create", "update", "delete", "clear", "list", "get"]},
    "id": {"type": "integer", "description": "The task, for update, delete and get."},
    "subject": {"type": "string", "description": "A short imperative title, such as \"Add the cache\"."},
    "description": {"type": "string", "description": "Details that do not fit the subject."},
    "activeForm": {"type": "string", "description": "The label shown while in progress, such as \"Adding the cache\"."},
    "status": {"type": "string", "enum": ["pending", "in_progress", "completed", "deleted"], "description": "For update, the new status. For list, the only status to show."},
    "note": {"type": "string", "description": "Why the task is dropped or left open."},
    "owner": {"type": "string", "description": "Who works on the task."},
    "metadata": {"type": "object", "additionalProperties": true, "description": "Data of your own. An update merges it by key; null removes a key."},
    "blockedBy": {"type": "array", "items": {"type": "integer"}, "description": "For create: existing tasks that should be done first."},
    "addBlockedBy": {"type": "array", "items": {"type": "integer"}, "description": "For update: blockers to add."},
    "removeBlockedBy": {"type": "array", "items": {"type": "integer"}, "description": "For update: blockers to remove."},
    "includeDeleted": {"type": "boolean", "description": "For list: show deleted tasks too."},
    "tasks": {
      "type": "array",
      "description": "For create: several tasks, in place of subject and the other fields. They get consecutive ids, and cannot yet block each other.",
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

package view

// A Plan is one line of "todosync plans".
type Plan struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Done    int    `json:"done"`
	Total   int    `json:"total"`
	InUse   bool   `json:"inUse"`
	Current bool   `json:"current"`
	// Finished is true if nothing that is required is open.
	Finished bool `json:"finished,omitempty"`
}

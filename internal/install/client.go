package install

// A Client is what only one agent knows of its settings.
type Client struct {
	Note string
}

package catalog

// HasMadeWay reports whether a plan was finished or gone when another was mirrored by
// name, and a plan that is there is current, which it would then be without this one too.
func (c *Catalog) HasMadeWay(id string) bool {
	if !c.load().Retired[id] {
		return false
	}
	current, err := c.Current()
	return err == nil && current.Err == nil && c.IsInUse(current.ID)
}

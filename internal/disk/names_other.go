//go:build !linux

package disk

func (d *Dir) eachName(visit func(name string, isRegular bool)) error {
	entries, err := d.file.ReadDir(-1)
	for _, entry := range entries {
		visit(entry.Name(), entry.Type().IsRegular())
	}
	return err
}

package mirror

import "github.com/todosync/todosync/provider"

// FileOf returns the file of a todo. For "*" it is a pattern that matches them all.
func (s *Store) FileOf(id string) string {
	file, _ := s.driver.Paths(id)
	return file
}

// HistoryFiles returns a pattern for the files that appear when a source of a kind is first mirrored.
func (s *Store) HistoryFiles(kind provider.Kind) string {
	return s.histories.Folder.Path(string(kind) + "-*")
}

package state

import (
	"encoding/json"
	"path"
	"slices"
)

// A Kind is a type of record. Raise Version when old records would be misread.
type Kind[T any] struct {
	// Name is the record's name, or the subfolder of a kind that has keys.
	Name    string
	Version int
}

type envelope[T any] struct {
	Version int `json:"version"`
	Record  T   `json:"record"`
}

// Load returns the record with a key, which is empty for a kind that has one record.
func (k Kind[T]) Load(s *Store, key string) (record T, found bool) {
	var stored envelope[T]
	data := s.Read(path.Join(k.Name, key))
	if data == nil || json.Unmarshal(data, &stored) != nil || stored.Version != k.Version {
		isDamaged := key == "" && data != nil && !json.Valid(data)
		if file := s.Path(k.Name); isDamaged && !slices.Contains(s.damaged, file) {
			s.damaged = append(s.damaged, file)
		}
		return record, false
	}
	return stored.Record, true
}

// Save replaces a record.
func (k Kind[T]) Save(s *Store, key string, record T) error {
	data, err := json.Marshal(envelope[T]{k.Version, record})
	if err != nil {
		return err
	}
	return s.Write(path.Join(k.Name, key), data)
}

// Keys lists the records, sorted.
func (k Kind[T]) Keys(s *Store) []string { return s.List(k.Name) }

// Remove deletes a record.
func (k Kind[T]) Remove(s *Store, key string) error { return s.Remove(path.Join(k.Name, key)) }

package lock_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/todosync/todosync/lock"
)

func Example() {
	dir, err := os.MkdirTemp("", "todos")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// pi is writing one of the todos.
	if err := os.WriteFile(filepath.Join(dir, "77b01d42.lock"), nil, 0o666); err != nil {
		panic(err)
	}

	guard, err := lock.Acquire(context.Background(), dir, time.Second)
	if err != nil {
		panic(err)
	}
	defer func() { _ = guard.Release() }()
	for _, id := range []string{"3fa09c1e", "77b01d42"} {
		err := guard.WithTodo(id, func() error {
			fmt.Println("writing", id)
			return nil
		})
		if err != nil {
			fmt.Printf("skipping %s: %v\n", id, err)
		}
	}
	// Output:
	// writing 3fa09c1e
	// skipping 77b01d42: locked by another writer
}

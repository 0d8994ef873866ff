package testkit

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// isolatedVariable is set in a test process whose network has only loopback.
// It holds the built binary's path, since building may need the network.
const isolatedVariable = "TODOSYNC_TEST_ISOLATED"

const needsNamespaces = "Linux with user and network namespaces"

// MainIsolated is the TestMain of a package whose tests serve real agents. It runs
// the tests again in a network namespace that has only loopback. Where there is no
// such namespace they run as they are, and [NeedIsolation] stops the tests that need one.
func MainIsolated(m *testing.M) {
	if os.Getenv(isolatedVariable) != "" {
		if err := raiseLoopback(); err != nil {
			fmt.Fprintln(os.Stderr, "cannot bring up loopback:", err)
			os.Exit(1)
		}
		os.Exit(m.Run())
	}
	if !canIsolate() {
		Main(m)
	}
	binary, err := build()
	if err == nil {
		cmd := exec.Command(os.Args[0], os.Args[1:]...)
		cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), isolatedVariable+"="+binary), os.Stdout, os.Stderr
		isolate(cmd)
		err = cmd.Run()
	}
	if err = errors.Join(err, os.RemoveAll(binaryDir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// NeedIsolation calls [Missing] unless [MainIsolated] has cut the test off from the network.
func NeedIsolation(t testing.TB) {
	t.Helper()
	if os.Getenv(isolatedVariable) == "" {
		Missing(t, needsNamespaces)
	}
}

// cutOffNetwork gives one process a network namespace of its own, unless the whole test has one.
func cutOffNetwork(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if os.Getenv(isolatedVariable) != "" {
		return
	}
	if !canIsolate() {
		Missing(t, needsNamespaces)
	}
	isolate(cmd)
}

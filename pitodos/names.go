package pitodos

import (
	"runtime"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/provider"
)

// A plan's todos carry plannotator's tags, so that each tool adopts the other's.
const (
	planFamily = "plannotator"
	planTag    = "plannotator:plan:"
	stepTag    = "plannotator:step:"

	taskFamily = "todosync"
	sessionTag = "todosync:session:"
	listTag    = "todosync:list:"
	taskTag    = "todosync:task:"
)

func sourceTag(kind provider.Kind, id string) string {
	switch kind {
	case provider.Plan:
		return planTag + id
	case provider.Session:
		return sessionTag + memory.Digest(id)[8:]
	}
	return listTag + id
}

// parseSourceTag is the reverse of sourceTag. A session's tag does not give its id.
func parseSourceTag(tag string) (kind provider.Kind, id string) {
	if id, ok := strings.CutPrefix(tag, planTag); ok {
		if runtime.GOOS == "windows" {
			id = strings.ReplaceAll(id, `\`, "/")
		}
		return provider.Plan, id
	}
	if id, ok := strings.CutPrefix(tag, listTag); ok {
		return provider.TaskList, id
	}
	if strings.HasPrefix(tag, sessionTag) {
		return provider.Session, ""
	}
	return "", ""
}

func familyTags(kind provider.Kind) (family, numberPrefix string) {
	if kind == provider.Plan {
		return planFamily, stepTag
	}
	return taskFamily, taskTag
}

// numberInTag reads "<prefix><digits>".
func numberInTag(tag, prefix string) (int, bool) {
	digits, ok := strings.CutPrefix(tag, prefix)
	if !ok {
		return 0, false
	}
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), err == nil
}

// isID reports whether pi's tool can address a todo of that name.
func isID(name string) bool {
	return len(name) == 8 && strings.Trim(name, "0123456789abcdef") == ""
}

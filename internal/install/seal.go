package install

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/todosync/todosync/internal/text"
)

// sealLead begins the last line of a [File]. The digest after it lets a later
// version tell a file that is only old from one that the user has edited.
const sealLead = "// todosync digest: "

// choicesPattern matches the one part of a File that differs between installations.
var choicesPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{"program":".*"flags":\[.*\]\}`) })

type choices struct {
	Program string
	Flags   []string
}

func choicesIn(code string) (c choices, found bool) {
	return c, json.Unmarshal([]byte(choicesPattern().FindString(code)), &c) == nil
}

// digest identifies the version of a File's code.
func digest(code string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(choicesPattern().ReplaceAllString(strings.TrimSpace(text.WithLF(code)), ""))))
}

func seal(code []byte) []byte { return fmt.Appendf(code, "%s%s\n", sealLead, digest(string(code))) }

// unseal returns a file without its seal, and the digest that the seal held.
func unseal(data []byte) (code, sealed string) {
	file, _ := text.Decode(data)
	before, rest, _ := strings.Cut(file.Text, sealLead)
	sealed, after, _ := strings.Cut(rest, "\n")
	return before + after, strings.TrimSpace(sealed)
}

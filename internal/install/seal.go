package install

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/todosync/todosync/internal/text"
)

// sealLead begins the last line of a [File]. The digest after it lets a later
// version tell a file that is only old from one that the user has edited.
const sealLead = "// todosync digest: "

// digest identifies the version of a File's code, whatever program and flags it was installed with.
func digest(code string) string {
	before, _, after := cutInstalled(strings.TrimSpace(text.WithLF(code)))
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(before+installedLead+";\n"+after)))
}

func seal(code []byte) []byte { return fmt.Appendf(code, "%s%s\n", sealLead, digest(string(code))) }

// unseal returns a file without its seal, and the digest that the seal held.
func unseal(data []byte) (code, sealed string) {
	file, _ := text.Decode(data)
	before, rest, _ := strings.Cut(file.Text, sealLead)
	sealed, after, _ := strings.Cut(rest, "\n")
	return before + after, strings.TrimSpace(sealed)
}

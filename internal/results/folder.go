package results

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// maxFolderName leaves room for the rest of a path within Windows' 260 characters.
const maxFolderName = 80

var (
	// Only ASCII is kept, since macOS takes some different spellings of other
	// letters for the same name.
	unsafeInPath  = regexp.MustCompile(`[^A-Za-z0-9._+@=-]`)
	windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com[0-9]|lpt[0-9])(\.|$)`)
)

// Folders gives each agent a folder name that is valid on Linux, macOS and
// Windows, and differs from the others by more than case.
func Folders(agents []*vakrav1.AgentSpec) []string {
	folders := make([]string, len(agents))
	taken := map[string]bool{}
	for i, agent := range agents {
		base := safeName(agent.GetName())
		folders[i] = base
		for n := 2; taken[strings.ToLower(folders[i])]; n++ {
			suffix := fmt.Sprintf("-%d", n)
			folders[i] = base[:min(len(base), maxFolderName-len(suffix))] + suffix
		}
		taken[strings.ToLower(folders[i])] = true
	}
	return folders
}

// IsFolderName reports whether an agent's folder can have that name.
func IsFolderName(name string) bool { return name == safeName(name) }

// safeName leaves a name that is already safe as it is.
func safeName(agent string) string {
	name := cmp.Or(unsafeInPath.ReplaceAllString(agent, "_"), "_")
	// A leading dot hides a folder, and a leading dash reads as a flag.
	if name[0] == '.' || name[0] == '-' || windowsDevice.MatchString(name) {
		name = "_" + name
	}
	name = name[:min(len(name), maxFolderName)]
	// Windows drops a final dot.
	if stem, ok := strings.CutSuffix(name, "."); ok {
		name = stem + "_"
	}
	return name
}

package results

import (
	"slices"
	"strings"
	"testing"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

func TestFolderNames(t *testing.T) {
	long := strings.Repeat("x", maxFolderName)
	for name, tc := range map[string]struct{ agents, want []string }{
		"separators become underscores":  {[]string{"openai/gpt-5", `remote:a\b`}, []string{"openai_gpt-5", "remote_a_b"}},
		"equal results are numbered":     {[]string{"a/b", "a:b", "a_b-2"}, []string{"a_b", "a_b-2", "a_b-2-2"}},
		"case alone is no difference":    {[]string{"GPT", "gpt"}, []string{"GPT", "gpt-2"}},
		"dots cannot climb or vanish":    {[]string{"..", "v1.", ""}, []string{"_._", "v1_", "_"}},
		"Windows devices are avoided":    {[]string{"NUL", "com1.5", "console"}, []string{"_NUL", "_com1.5", "console"}},
		"long names are cut, and differ": {[]string{long + "a", long + "b"}, []string{long, long[2:] + "-2"}},
	} {
		t.Run(name, func(t *testing.T) {
			var agents []*vakrav1.AgentSpec
			for _, name := range tc.agents {
				agents = append(agents, &vakrav1.AgentSpec{Name: name})
			}
			got := Folders(agents)
			if !slices.Equal(got, tc.want) {
				t.Errorf("Folders = %q; want %q", got, tc.want)
			}
			for _, folder := range got {
				if safeName(folder) != folder {
					t.Errorf("a later export would not know %q as its own", folder)
				}
			}
		})
	}
}

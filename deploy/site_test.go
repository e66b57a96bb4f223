package deploy

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/testkit"
)

// newSite returns a folder like the top of a checkout, with a copy of the manifests and the examples.
func newSite(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "deploy/k8s"), os.DirFS("k8s")))
	must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("../examples")))
	return dir
}

// reader is somebody at a shell who follows docs/operating/kubernetes.md.
type reader struct {
	t     *testing.T
	dir   string
	env   []string
	names *strings.Replacer // of services
}

// follow runs the first block of commands under a heading.
func (r *reader) follow(heading string) string {
	r.t.Helper()
	page, err := os.ReadFile("../docs/operating/kubernetes.md")
	must(r.t, err)
	block := regexp.MustCompile("(?s)# " + regexp.QuoteMeta(heading) + "\n.*?```sh\n(.*?)```").FindSubmatch(page)
	if block == nil {
		r.t.Fatalf("docs/operating/kubernetes.md has no commands under %q", heading)
	}
	return r.run(string(block[1]))
}

func (r *reader) run(script string) string {
	r.t.Helper()
	cmd := exec.CommandContext(patient(r.t), "sh", "-euc", r.names.Replace(script))
	cmd.Dir, cmd.Env = r.dir, r.env
	said, err := output(cmd)
	must(r.t, err)
	return said
}

// build makes the command with the Dockerfile's linker flags. Its other settings
// are left out, since they would compile every package again.
func build(t *testing.T, version string) string {
	dockerfile, err := os.ReadFile("../Dockerfile")
	must(t, err)
	flags := regexp.MustCompile(`-ldflags "(.*)"`).FindSubmatch(dockerfile)
	if flags == nil {
		t.Fatal("the Dockerfile has no -ldflags")
	}
	dependOn(t, sources(t)...)
	binary := filepath.Join(t.TempDir(), "vakra")
	_, err = output(exec.Command(testkit.Program(t, "go"), "build", "-buildvcs=false", "-o", binary,
		"-ldflags", strings.ReplaceAll(string(flags[1]), "$VERSION", version), "../cmd/vakra"))
	must(t, err)
	return binary
}

// sources returns the folders of our packages that the command is made of.
func sources(t *testing.T) []string {
	list, err := output(exec.Command(testkit.Program(t, "go"), "list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", "../cmd/vakra"))
	must(t, err)
	return strings.FieldsFunc(list, func(r rune) bool { return r == '\n' })
}

func TestTheImagesContextHoldsEverySource(t *testing.T) {
	ignore, err := os.ReadFile("../.dockerignore")
	must(t, err)
	root, err := filepath.Abs("..")
	must(t, err)
	for _, dir := range sources(t) {
		relative, err := filepath.Rel(root, dir)
		must(t, err)
		if top, _, _ := strings.Cut(filepath.ToSlash(relative), "/"); !strings.Contains(string(ignore), "\n!"+top+"\n") {
			t.Errorf("the command needs %s; add !%s to .dockerignore", relative, top)
		}
	}
}

package command

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/vakra-cluster/vakra/internal/text/secret"
)

// ours matches the variables that lead to a provider, a cloud or the cluster, and whose
// names do not say that they are secrets.
var ours = regexp.MustCompile(`^((OPENAI|ANTHROPIC|AWS|AZURE|GOOGLE|GCLOUD|CLOUDSDK|VAKRA_MCP_TOKEN)_.*|OTEL_EXPORTER_.*|` +
	`HF_TOKEN_PATH|KUBECONFIG|VAKRA_(CLUSTER|TLS_CA|PROFILE|MODEL))$`)

var reference = regexp.MustCompile(`\$\{\w+\}`)

// variables is an environment, by name.
type variables map[string]string

func parseVariables(list []string) variables {
	all := variables{}
	for _, pair := range list {
		name, value, _ := strings.Cut(pair, "=")
		all[name] = value
	}
	return all
}

func (v variables) list() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		list = append(list, name+"="+v[name])
	}
	return list
}

// inherited is what a process gets of our own environment. withheld names more to leave out.
func (v variables) inherited(withheld []string) variables {
	kept, given := maps.Clone(v), new(secret.Set)
	for name, value := range v {
		if slices.Contains(withheld, name) {
			given.Setting(name, value)
			delete(kept, name)
		}
	}
	maps.DeleteFunc(kept, func(name, value string) bool {
		// The last finds a key that has been copied under another name.
		return ours.MatchString(name) || secret.IsVariable(name, value) || given.InReply(value) != value
	})
	// The episode's URLs are on loopback, which not every library keeps from a proxy.
	direct := cmp.Or(v["no_proxy"], v["NO_PROXY"])
	if direct != "*" {
		direct = strings.TrimPrefix(direct+",127.0.0.1", ",")
	}
	kept["no_proxy"], kept["NO_PROXY"] = direct, direct
	return kept
}

// ofEpisode is what every process is told. The URLs are the proxy's, and the token is the episode's.
func ofEpisode(mcp, openAI, anthropic, token, model, messages string) variables {
	return variables{
		"VAKRA_MCP_URL": mcp, "VAKRA_MESSAGES": messages, "VAKRA_MODEL": model,
		"OPENAI_BASE_URL": openAI, "OPENAI_API_BASE": openAI, "OPENAI_API_KEY": token,
		"ANTHROPIC_BASE_URL": anthropic, "ANTHROPIC_API_KEY": token,
	}
}

// expand returns the user's variables, each ${NAME} taken from the first source that has it.
func expand(env map[string]string, sources ...variables) (expanded variables, err error) {
	expanded = variables{}
	for name, value := range env {
		expanded[name] = reference.ReplaceAllStringFunc(value, func(found string) string {
			for _, source := range sources {
				if value, ok := source[found[2:len(found)-1]]; ok {
					return value
				}
			}
			err = fmt.Errorf("its variable %s refers to %s, which is not set; export it", name, found)
			return ""
		})
	}
	return expanded, err
}

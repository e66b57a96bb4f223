package upstream

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/vakra-cluster/vakra/internal/suite"
)

// Paths within a checkout.
const (
	appFile          = "environment/m3/rest/app.py"
	serverFolder     = "environment/m3/rest/server"
	configsFolder    = "environment/configs"
	mappingFile      = configsFolder + "/mcp_tool_universe_id_mapping.yaml"
	negativesFile    = "environment/retrievers/domain_negatives.json"
	descriptionsFile = "environment/retrievers/domain_description_dict.json"
	checksumsFile    = "tool_checksums.json"
	domainsFile      = "sample_data/domains.json"
	tableServerFile  = "environment/m3/python_tools/mcp/mcp_server.py"
	evaluatorFile    = "evaluator/evaluator.py"
	replayFile       = "evaluator/mcp_tools.py"
	scorerFile       = "evaluator/scorer.py"
	errorsFile       = "evaluator/evaluation_errors.py"
	promptFile       = "evaluator/prompt.py"
)

// capabilityNames gives each capability's name without its number.
var capabilityNames = map[int]string{
	suite.TableTools: "bi_apis",
	suite.Endpoints:  "dashboard_apis",
	suite.MultiHop:   "multihop_reasoning",
	suite.MultiTurn:  "multiturn",
}

// capabilityFolder names a capability's folder, in a dataset or a submission.
func capabilityFolder(capability int) (string, error) {
	name, ok := capabilityNames[capability]
	if !ok {
		return "", fmt.Errorf("VAKRA has no capability %d; choose from 1 to 4", capability)
	}
	return fmt.Sprintf("capability_%d_%s", capability, name), nil
}

// IsCheckout says whether dir is a checkout of IBM/vakra, or the part of one
// that capability 1 needs.
func IsCheckout(dir string) bool {
	return isFile(filepath.Join(dir, appFile)) || isFolder(filepath.Join(dir, configsFolder))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isPlainName says whether a domain's name can stand in a path without leaving its folder.
func isPlainName(name string) bool {
	return filepath.IsLocal(name) && !strings.ContainsAny(name, `/\`)
}

// domainOfFile returns the domain that a JSON file is named after. Hidden files
// are none: archives made on macOS put a ._ file beside each real one.
func domainOfFile(name string) (string, bool) {
	domain, ok := strings.CutSuffix(name, ".json")
	return domain, ok && !strings.HasPrefix(name, ".")
}

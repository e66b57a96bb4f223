package upstream

import (
	"os"

	"github.com/vakra-cluster/vakra/internal/text/yamlfile"
)

// readText reads a text file whole, however it was saved; see [yamlfile.Text].
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := yamlfile.Read(path, file, yamlfile.MaxSize)
	if err != nil {
		return "", err
	}
	return yamlfile.Text(path, data)
}

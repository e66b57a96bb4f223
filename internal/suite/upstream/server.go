package upstream

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/vakra-cluster/vakra/internal/suite/upstream/handler"
)

// server is the FastAPI application of a checkout: a module of handlers for
// each mounted domain.
type server struct {
	mounted []string
	// modules translate their file on first use.
	modules map[string]func() ([]handler.Handler, error)
}

// openServer returns nil for a checkout without the application.
func openServer(checkout string) (*server, error) {
	path := filepath.Join(checkout, appFile)
	if !isFile(path) {
		return nil, nil
	}
	mounted, err := readPython(path, handler.Mounts)
	if err != nil {
		return nil, err
	}
	s := &server{mounted: mounted, modules: map[string]func() ([]handler.Handler, error){}}
	for _, domain := range mounted {
		s.modules[domain] = sync.OnceValues(func() ([]handler.Handler, error) {
			return readPython(modulePath(checkout, domain), func(source string) ([]handler.Handler, error) {
				return handler.Translate(source, domain)
			})
		})
	}
	return s, nil
}

func modulePath(checkout, domain string) string {
	return filepath.Join(checkout, serverFolder, domain+".py")
}

func (s *server) mounts(domain string) bool {
	return s != nil && slices.Contains(s.mounted, domain)
}

// offered returns the handlers that a domain is offered, in order.
//
// Upstream selects them by the path prefix /v1/<domain> with no closing slash,
// so movie also gets movielens and the like. Published scores were measured
// with that leak, so it is kept. A name is listed once, though: the domain's
// own handler wins, and otherwise the first.
func (s *server) offered(domain string) ([]handler.Handler, error) {
	var all []handler.Handler
	for _, module := range s.mounted {
		if !strings.HasPrefix(module, domain) {
			continue
		}
		handlers, err := s.modules[module]()
		if err != nil {
			return nil, err
		}
		all = append(all, handlers...)
	}
	winners := map[string]int{}
	for i, h := range all {
		rival, taken := winners[h.Tool.Name]
		if !taken || h.Tool.Database == domain && all[rival].Tool.Database != domain {
			winners[h.Tool.Name] = i
		}
	}
	var offered []handler.Handler
	for i, h := range all {
		if winners[h.Tool.Name] == i {
			offered = append(offered, h)
		}
	}
	return offered, nil
}

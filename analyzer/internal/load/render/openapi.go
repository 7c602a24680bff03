package render

import (
	"path"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/klint-dev/klint/analyzer/internal/load/render/patchschema"
)

// openAPI stands for Kustomize's OpenAPI schema, which is a global.
var openAPI sharedSchema

type sharedSchema struct {
	mutex sync.Mutex
	// outlined is set only in a child: a library caller may use Kustomize too, and keeps its whole schema.
	outlined bool
	loaded   bool
}

// acquire readies the schema for a job, and keeps other jobs waiting until release is called.
func (s *sharedSchema) acquire(job *Job) (release func(), err error) {
	s.mutex.Lock()
	if mayNameSchema(job) {
		// A build's own schema would otherwise be added to the one that is loaded, and not replace it.
		openapi.ResetOpenAPI()
		s.loaded = false
		return func() { openapi.ResetOpenAPI(); s.mutex.Unlock() }, nil
	}
	if s.outlined && !s.loaded {
		if err := patchschema.Load(); err != nil {
			s.mutex.Unlock()
			return nil, err
		}
		s.loaded = true
	}
	return s.mutex.Unlock, nil
}

func mayNameSchema(job *Job) bool {
	for name, text := range job.Files {
		if strings.HasPrefix(strings.ToLower(path.Base(name)), "kustomization") &&
			(strings.Contains(text, `"openapi"`) || strings.Contains(text, "openapi:")) {
			return true
		}
	}
	return false
}

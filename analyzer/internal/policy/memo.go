package policy

import (
	"slices"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
)

// memo remembers a policy's results by the parts of the input that its Rego names. Thousands of containers have a
// handful of different security contexts between them, and an evaluation costs far more than a look-up.
type memo struct {
	// reads are the paths below input. An empty one is the whole input.
	reads []ast.Ref

	mutex  sync.RWMutex
	byHash map[int][]remembered
}

type remembered struct {
	key     []*ast.Term
	results []result
}

// newMemo follows a package's rules into the libraries that they use. It returns nil if any reads other data.
func newMemo(compiler *ast.Compiler, pkg ast.Ref) *memo {
	m := &memo{byHash: map[int][]remembered{}}
	readsData := false
	seen := map[*ast.Rule]bool{}
	for pending := compiler.GetRulesWithPrefix(pkg); len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		ast.WalkRefs(pending[0], func(ref ast.Ref) bool {
			switch {
			case ref.HasPrefix(ast.InputRootRef):
				m.add(ref.GroundPrefix()[1:])
			case ref.HasPrefix(ast.DefaultRootRef):
				used := compiler.GetRules(ref.GroundPrefix())
				readsData = readsData || len(used) == 0
				pending = append(pending, used...)
			}
			return false
		})
	}
	if readsData {
		return nil
	}
	return m
}

func (m *memo) add(path ast.Ref) {
	if !slices.ContainsFunc(m.reads, path.HasPrefix) {
		m.reads = append(m.reads, path)
	}
}

// get returns what evaluate gave for an input that was equal in all that the policy reads.
func (m *memo) get(input *ast.Term, evaluate func() ([]result, error)) ([]result, error) {
	key := make([]*ast.Term, len(m.reads))
	hash := 0
	for i, path := range m.reads {
		key[i] = lookUp(input, path)
		hash *= 31
		if key[i] != nil {
			hash += key[i].Hash()
		}
	}
	m.mutex.RLock()
	candidates := m.byHash[hash]
	m.mutex.RUnlock()
	for _, known := range candidates {
		if slices.EqualFunc(known.key, key, (*ast.Term).Equal) {
			return known.results, nil
		}
	}
	results, err := evaluate()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	// The bound keeps a long-lived process small, and a look-up short where many hashes are equal.
	const mostHashes, mostWithOneHash = 4096, 8
	if err == nil && len(m.byHash) < mostHashes && len(m.byHash[hash]) < mostWithOneHash {
		m.byHash[hash] = append(m.byHash[hash], remembered{key, results})
	}
	return results, err
}

// lookUp returns nil where the path leads nowhere.
func lookUp(term *ast.Term, path ast.Ref) *ast.Term {
	for _, step := range path {
		if term = term.Get(step); term == nil {
			return nil
		}
	}
	return term
}

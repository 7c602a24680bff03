package deployer

import (
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// secretsOf tells a build of the secrets in its deployer, and in the objects that give that its variables.
func secretsOf(roots []*value.Node) func(*secret.Collector) {
	return func(secrets *secret.Collector) {
		for _, root := range roots {
			secrets.Input(root)
		}
	}
}

package providers

import (
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

var plaintextSecret = &rule.Rule{
	ID: "plaintext-secret", Severity: finding.Warning,
	Summary: "Cluster credentials stored unencrypted in a Pulumi stack.",
	Check:   checkPlaintextSecret,
}

func checkPlaintextSecret(pass *rule.Pass) {
	covered := map[string]bool{}
	for _, credential := range pass.Unit.Stack.Credentials {
		if !credential.IsOutput {
			covered[credential.Field.Text()] = true
		}
	}
	for _, credential := range pass.Unit.Stack.Credentials {
		holder := fmt.Sprintf("the kubeconfig of provider %q", credential.Resource.Name)
		help := "Wrap the kubeconfig in pulumi.secret(), or set it with `pulumi config set --secret`."
		if credential.IsOutput {
			// Marking a kubeconfig at its source encrypts every output that holds it.
			if covered[credential.Field.Text()] {
				continue
			}
			covered[credential.Field.Text()] = true
			holder = "the kubeconfig in the stack's " + credential.Resource.Entry.PathTo(credential.Carrier).Exact
			help = "Wrap the output in pulumi.secret()."
		}
		pass.Report(rule.Fault{
			Resource: credential.Resource,
			At:       credential.Carrier,
			Message: fmt.Sprintf(
				"%s holds a %s that is not encrypted, so whoever can read the state can enter the cluster",
				holder, credential.Field.Key(),
			),
			Help: help + " Then replace the credential, since earlier checkpoints keep it.",
		})
	}
}

package parse

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// readYAML reads one document, which gives several if objects in it lack their separator.
func readYAML(whole Document) []Document {
	if root, plain := readPlain(whole); plain {
		whole.Root = &root
		return []Document{whole}
	}
	return readWithDecoder(whole)
}

func readWithDecoder(whole Document) []Document {
	node, err := decode(whole.Text)
	if err != nil && strings.Contains(whole.Text, "${") {
		// The braces of ${NAME} break a flow list, but are gone by the time that kubectl reads it.
		if retried, retryErr := decode(withoutBraces(whole.Text)); retryErr == nil {
			node, err = retried, nil
		}
	}
	if err != nil {
		return broken(whole, func() finding.Finding { return explain(whole, err) })
	}
	if node == nil {
		return nil
	}
	converter := newConverter(whole)
	roots, stop := converter.roots(node)
	if stop != nil {
		return broken(whole, stop.finding)
	}
	documents := make([]Document, 0, len(roots))
	for i := range roots {
		whole.Root, whole.Braces, whole.Faults, converter.faults = &roots[i], converter.braces, converter.faults, nil
		documents = append(documents, whole)
	}
	return documents
}

// broken settles the document's privacy before it makes the fault, whose span depends on that.
func broken(whole Document, fault func() finding.Finding) []Document {
	if mayHoldSecrets(whole.Text) {
		whole.Origin.Privacy = source.Private
	}
	whole.Faults = []finding.Finding{fault()}
	return []Document{whole}
}

var (
	// secretMarks show that any line may be a secret. A password elsewhere is known by its key.
	secretMarks = lazy.Regexp(`\bSecret\b|(?i)\b(kind\W*secret|stringData|secretGenerator|users|kubeconfig|client-key-data)\b`)
	// jsonSecretMarks are wider, since JSON's indentation need not show what a value belongs to.
	jsonSecretMarks = lazy.Regexp(`(?i)\b(secret|token|password)\b`)
)

// mayHoldSecrets judges text that does not parse, so errs on the side of hiding.
func mayHoldSecrets(text string) bool {
	return len(text) > source.SniffBytes || secretMarks().MatchString(text) ||
		startsLikeJSON(text) && jsonSecretMarks().MatchString(text)
}

// decode returns the root of the one document in text, or nil if it is empty.
func decode(text string) (root *yaml.Node, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			root, err = nil, fmt.Errorf("yaml: the decoder failed (%T)", cause)
		}
	}()
	decoder := yaml.NewDecoder(strings.NewReader(text))
	var document, rest yaml.Node
	if err := decoder.Decode(&document); err != nil {
		if errors.Is(err, io.EOF) {
			return nil, nil
		}
		return nil, err
	}
	// The decoder stops at the end of the first value, and only complains of what follows when asked for more.
	if err := decoder.Decode(&rest); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if root = document.Content[0]; root.Kind == yaml.ScalarNode && root.Tag == yaml.NodeTagNull {
		return nil, nil
	}
	return root, nil
}

var bracedVariable = lazy.Regexp(`\$\{[ -z]*?\}`)

// withoutBraces rewrites each ${name} as a $NAME of the same length.
func withoutBraces(text string) string {
	return bracedVariable().ReplaceAllStringFunc(text, func(variable string) string { return "$" + strings.Repeat("_", len(variable)-1) })
}

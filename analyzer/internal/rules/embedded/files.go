package embedded

import (
	"encoding/base64"
	"errors"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const loginKey = ".dockerconfigjson"

func isJudgedKey(key string) bool {
	switch path.Ext(key) {
	case ".json", ".yaml", ".yml", loginKey:
		return true
	}
	return false
}

// checkData judges the values of a ConfigMap or a Secret whose keys tell their format.
func checkData(pass *rule.Pass, o *object.Object) {
	for _, field := range [...]string{"data", "stringData"} {
		for key, node := range o.Get(field).Fields() {
			if !isJudgedKey(key) {
				continue
			}
			text := node.Text()
			if o.GroupKind == kinds.Secret && field == "data" {
				decoded, err := base64.StdEncoding.DecodeString(text)
				if err != nil || o.Get("stringData", key).IsSet() {
					continue
				}
				text = string(decoded)
			}
			checkFile(pass, carrier{o, node, text})
		}
	}
}

// checkFile gives warnings, since the reader of the file is not known and may accept more than its format does.
func checkFile(pass *rule.Pass, c carrier) {
	if !utf8.ValidString(c.text) {
		return
	}
	var err *syntaxError
	var problem string
	help := "Correct the text. The API server accepts it, but the program that reads it will fail."
	switch extension := path.Ext(c.node.Key()); {
	case extension == ".yaml", extension == ".yml":
		err = yamlError(c.text)
		problem = "is not valid YAML"
	case c.node.Key() == loginKey && lacksAuths(c.text):
		err = &syntaxError{}
		problem = `has no "auths", so it gives no registry a login`
		help = `Write it as {"auths": {"registry.example.com": {"username": "...", "password": "..."}}}.`
	case extension == ".json", c.node.Key() == loginKey:
		err = jsonError(c.text)
		problem = "is not valid JSON"
	}
	if err != nil {
		fault := c.fault(err, problem, help)
		fault.Severity = finding.Warning
		pass.Report(fault)
	}
}

// isTemplate reports whether something fills the text in before it is read.
func isTemplate(text string) bool {
	return value.HasPlaceholder(text) || strings.Contains(text, "{%") || strings.Contains(text, "<%") ||
		strings.Contains(text, "%{") || strings.Contains(text, "[[ ") || value.HasFillInMarker(text)
}

func yamlError(text string) *syntaxError {
	for _, document := range parse.Documents("", text) {
		if document.Root != nil || len(document.Faults) == 0 {
			continue
		}
		fault := document.Faults[len(document.Faults)-1]
		if fault.Rule != finding.SyntaxError || isTemplate(text) || isYAMLForOthers(text) {
			return nil
		}
		reason := strings.TrimPrefix(fault.Message, "invalid YAML: ")
		return &syntaxError{line: fault.At.Line, column: fault.At.Column, reason: reason}
	}
	return nil
}

// isYAMLForOthers reports whether the text is YAML although kubectl could not send it, as where a key is a list.
func isYAMLForOthers(text string) bool {
	if len(text) > source.MaxDocumentBytes {
		return true
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		if err := decoder.Decode(&yaml.Node{}); err != nil {
			return errors.Is(err, io.EOF)
		}
	}
}

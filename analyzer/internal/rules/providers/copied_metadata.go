package providers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var copiedMetadata = &rule.Rule{
	ID: "copied-metadata", Severity: finding.Error,
	Summary: "Metadata that the server sets, copied into a resource's inputs.",
	Check:   checkCopiedMetadata,
}

var (
	serverFields = []string{
		"uid",
		"resourceVersion",
		"generation",
		"managedFields",
		"creationTimestamp",
		"deletionTimestamp",
	}
	// fatalFields make the apply of a kubernetes_manifest fail.
	fatalFields = []string{"uid", "resourceVersion", "creationTimestamp"}
)

func checkCopiedMetadata(pass *rule.Pass) {
	for o := range pass.Objects() {
		// A plain manifest that has these is a dump of a cluster, and a chart's objects are not the author's inputs.
		if o.Resource == nil || o.Resource.Object != o {
			continue
		}
		copied := fieldsAmong(o, serverFields)
		if len(copied) == 0 {
			continue
		}
		var names []string
		for _, field := range copied {
			names = append(names, "metadata."+field.Key())
		}
		fault := rule.Fault{
			Severity: finding.Warning,
			Object:   o,
			At:       copied[0],
			Message: fmt.Sprintf(
				"%s sets %s, which only the API server may set",
				describe(pass.Unit.Format, o.Resource), strings.Join(names, ", "),
			),
			Help: "Remove what was copied from a live object, and keep only the name, namespace, " +
				"labels and annotations that you need.",
		}
		if fatal := fieldsAmong(o, fatalFields); len(fatal) > 0 && o.Resource.Type == "kubernetes_manifest" {
			fault.Severity = finding.Error
			fault.At = fatal[0]
			fault.Message += ", so the apply fails"
		} else if pass.Unit.Format.IsPulumi() && !o.Resource.Through.Before("4.3.0") {
			fault.Severity = finding.Note
			fault.Message += "; this provider version removes that before it applies the object"
		}
		pass.Report(fault)
	}
}

func fieldsAmong(o *object.Object, keys []string) []*value.Node {
	var found []*value.Node
	for key, field := range o.Get("metadata").Fields() {
		if field.IsSet() && !field.IsUnknown() && slices.Contains(keys, key) {
			found = append(found, field)
		}
	}
	return found
}

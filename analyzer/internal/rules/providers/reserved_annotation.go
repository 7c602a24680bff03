package providers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const autonamed = "pulumi.com/autonamed"

var reservedAnnotation = &rule.Rule{
	ID: "reserved-annotation", Severity: finding.Error,
	Summary: "Pulumi's pulumi.com/autonamed annotation, copied from another resource.",
	Check:   checkReservedAnnotation,
}

func checkReservedAnnotation(pass *rule.Pass) {
	if pass.Unit.Format.IsTerraform() {
		return
	}
	for o := range pass.Objects() {
		annotation := reservedIn(o)
		switch {
		case annotation == nil:
		case o.Resource != nil:
			checkCopyInStack(pass, o, annotation)
		case !o.Get("metadata", "uid").IsSet() && !o.NameUnknown &&
			!looksGenerated(o.Name) && !slices.ContainsFunc(o.FormerNames, looksGenerated):
			pass.Report(rule.Fault{
				Severity: finding.Warning,
				Object:   o,
				At:       annotation,
				Message:  fmt.Sprintf("%s has the annotation %s, which Pulumi reserves for names that it generates", o, annotation.Key()),
				Help:     "Remove the annotation. It comes along when the metadata of an auto-named resource is copied.",
			})
		}
	}
}

func reservedIn(o *object.Object) *value.Node {
	for key, annotation := range o.Get("metadata", "annotations").Fields() {
		if strings.HasPrefix(key, autonamed) {
			return annotation
		}
	}
	return nil
}

// looksGenerated reports whether a name has a generated suffix:
// eight hex digits, or the letters and digits of old providers.
func looksGenerated(name string) bool {
	const length = 8
	dash := strings.LastIndexByte(name, '-')
	suffix := name[dash+1:]
	return dash >= 0 && len(suffix) == length &&
		(strings.Trim(suffix, "abcdef") == "" || strings.ContainsAny(suffix, "0123456789"))
}

func checkCopyInStack(pass *rule.Pass, o *object.Object, annotation *value.Node) {
	original := copiedFrom(o)
	// The provider writes the annotation into the inputs of everything that it names, so its presence proves no copy.
	if original == nil && !o.Resource.AnnotationRefused && annotation.Key() == autonamed {
		return
	}
	fault := rule.Fault{
		Severity: finding.Warning,
		Object:   o,
		At:       annotation,
		Message:  fmt.Sprintf("%s sets the reserved annotation %s", describe(pass.Unit.Format, o.Resource), annotation.Key()),
		Help: "Do not pass another resource's metadata whole: copy only what is needed, " +
			"such as metadata.labels and metadata.namespace.",
	}
	if original != nil {
		fault.Message += ", copied with the metadata of " + describe(pass.Unit.Format, original.Resource)
		fault.Related = []source.Related{original.Related()}
	}
	if o.Resource.Through.Before("2.6.2") {
		fault.Severity = finding.Error
		fault.Message += "; a provider before 2.6.2 refuses it"
	}
	pass.Report(fault)
}

// copiedFrom finds the auto-named resource whose metadata went into an object that was not named after itself.
func copiedFrom(o *object.Object) *object.Object {
	if o.NameUnknown {
		return nil
	}
	own := o.Resource.Name
	for _, resource := range o.Resource.MetadataFrom {
		other := resource.Object
		// Nearly everything in an auto-named Namespace takes that one's name into its metadata.
		if other == nil || other.GroupKind == kinds.Namespace || other.Annotation(autonamed).Str() == "" {
			continue
		}
		if o.Name == other.Name && o.Name != own || !strings.Contains(strings.ToLower(o.Name), strings.ToLower(own)) {
			return other
		}
	}
	return nil
}

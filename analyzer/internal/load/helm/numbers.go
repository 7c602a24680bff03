package helm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// CheckWithoutChart finds what is wrong with a release's values, whatever its chart makes of them.
func (r *Reader) CheckWithoutChart(given []Values) (findings []finding.Finding) {
	without := r.newRelease(Install{Values: given}, nil)
	for _, root := range without.overrides() {
		findings = slices.Concat(findings, r.lossyNumbers(root, nil), badQuantities(root))
	}
	return findings
}

// lossyNumbers finds the numbers that are meant as text. Helm reads each as a float, and prints that.
// The readers are nil where the chart is not at hand.
func (r *Reader) lossyNumbers(root *value.Node, readers *usage.Readers) (findings []finding.Finding) {
	var visit func(node *value.Node, steps []string)
	visit = func(node *value.Node, steps []string) {
		for name, field := range node.Fields() {
			visit(field, append(steps, name))
		}
		for item := range node.Items() {
			visit(item, append(steps, usage.Any))
		}
		if number, isNumber := node.Float(); isNumber && !node.IsSecret() {
			if written, isLossy := r.losesForm(node, steps, readers); isLossy {
				findings = append(findings, finding.Finding{
					Rule: finding.LossyNumber, Severity: finding.Warning, At: amongValues(node.Span()), Target: usage.Dotted(steps),
					Message: fmt.Sprintf("%s is the number %s, which a template prints as %v", shownPath(steps), written, number),
					Help:    fmt.Sprintf("Put it in quotes: %q.", written),
				})
			}
		}
	}
	visit(root, nil)
	return findings
}

var (
	versionKey = lazy.Regexp(`(?i)(tag|version)$`)
	// lossyForm has a zero at the end of its fraction, a zero at its start, or an exponent.
	lossyForm = lazy.Regexp(`^\d*\.\d*0$|^0\d+$|^[\d.]+[eE][-+]?\d+$`)
)

// leastWithExponent is the first integer that Go prints with an exponent once it is a float.
const leastWithExponent = 1_000_000

func (r *Reader) losesForm(node *value.Node, steps []string, readers *usage.Readers) (written string, isLossy bool) {
	if versionKey().MatchString(node.Key()) && (readers == nil || readers.At(steps).IsRead()) {
		if written = r.asWritten(node); lossyForm().MatchString(written) {
			return written, true
		}
	}
	number, err := strconv.ParseInt(node.Text(), 10, 64)
	if readers == nil || err != nil || number < leastWithExponent {
		return "", false
	}
	return node.Text(), slices.ContainsFunc(readers.At(steps).Prints(), printsAsText)
}

// printsAsText reports whether a number becomes text as it is. One that is a field's whole value is read as a number again.
func printsAsText(printed *usage.Print) bool {
	if len(printed.Functions) == 0 {
		return printed.InText
	}
	first := slices.IndexFunc(printed.Functions, func(function string) bool { return function != "required" })
	isText := first >= 0 && slices.Contains([]string{"quote", "squote", "toString"}, printed.Functions[first])
	return isText && (printed.InText || printed.Through("quote", "squote", "b64enc")) && !printed.Through("float64", "int", "int64")
}

// asWritten is a number's text in its file. Kustomize has printed it anew on the way.
func (r *Reader) asWritten(number *value.Node) string {
	written := number.Text()
	at := number.ValueSpan()
	if !strings.HasSuffix(at.File(), ".yaml") && !strings.HasSuffix(at.File(), ".yml") {
		return written
	}
	for _, document := range r.Documents(at.File()) {
		document.Root.Walk(func(node *value.Node) bool {
			if node.Kind() != value.String && node.ValueSpan().Compare(at) == 0 && node.Canonical() == number.Canonical() {
				written = node.Text()
			}
			return true
		})
	}
	return written
}

// quantityKeys are the resources that every container or claim knows.
var quantityKeys = []string{"cpu", "memory", "storage", "ephemeral-storage"}

// badQuantities goes by the shape of Kubernetes' resources, which charts pass on as it is.
func badQuantities(root *value.Node) (findings []finding.Finding) {
	root.Walk(func(node *value.Node) bool {
		if node.Key() != "resources" {
			return true
		}
		for _, group := range []string{"requests", "limits"} {
			for name, amount := range node.Get(group).Fields() {
				if slices.Contains(quantityKeys, name) && !mayBeQuantity(amount) {
					findings = append(findings, finding.Finding{
						Rule: invalidField, Severity: finding.Warning, At: amongValues(amount.Span()), Target: group + "." + name,
						Message: fmt.Sprintf("resources.%s.%s is %q, which is no quantity", group, name, amount),
						Help:    "Write a number with a suffix such as m, Mi, Gi, M or G, as in 250m or 512Mi.",
					})
				}
			}
		}
		return true
	})
	return findings
}

func mayBeQuantity(amount *value.Node) bool {
	text := amount.Str()
	if text == "" || value.HasFillInMarker(text) || value.HasPlaceholder(text) {
		return true
	}
	// To parse a huge exponent takes without end.
	if hugeExponent().MatchString(text) {
		return false
	}
	_, err := resource.ParseQuantity(strings.TrimSpace(text))
	return err == nil
}

var hugeExponent = lazy.Regexp(`[eE][-+]?\d{4}`)

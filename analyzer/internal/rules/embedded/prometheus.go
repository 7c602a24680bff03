package embedded

import (
	"errors"
	"strings"
	"sync"
	"text/template"

	"github.com/prometheus/prometheus/promql/parser"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// holdsPrometheusRules is true for the kinds whose spec.groups go into a rule file of Prometheus.
func holdsPrometheusRules(kind kinds.GroupKind) bool {
	switch kind.Group {
	case "monitoring.coreos.com":
		return kind.Kind == "PrometheusRule"
	case "monitoring.openshift.io":
		return kind.Kind == "AlertingRule"
	case "monitoring.googleapis.com":
		return kind.Kind == "Rules" || kind.Kind == "ClusterRules" || kind.Kind == "GlobalRules"
	}
	return false
}

// checkPrometheusRules does what Prometheus' model/rulefmt does with expressions and templates.
// That package is not used itself, as it would link the whole query engine.
func checkPrometheusRules(pass *rule.Pass, o *object.Object) {
	for group := range o.Get("spec", "groups").Items() {
		for entry := range group.Get("rules").Items() {
			for _, fault := range ruleFaults(o, entry) {
				if hasVictoriaMetrics(pass) {
					fault.Severity = finding.Note
					fault.Help += " This is only a note, as VictoriaMetrics may read the rule, and accepts more."
				}
				pass.Report(fault)
			}
		}
	}
}

func ruleFaults(o *object.Object, entry *value.Node) (faults []rule.Fault) {
	query := carrier{o, entry.Get("expr"), entry.Get("expr").Text()}
	if isLogQL(query.text) {
		return nil
	}
	if err := queryError(query.text); err != nil {
		faults = append(faults, query.fault(err, "is not valid PromQL", "Correct the expression. No rule of this object is loaded until then."))
	}
	if !entry.Get("alert").IsSet() {
		return faults
	}
	for _, field := range []string{"labels", "annotations"} {
		for _, node := range entry.Get(field).Fields() {
			if err := templateError(node.Text(), parseAlertTemplate); err != nil {
				help := "An alert's template knows $labels, $value, $externalLabels and $externalURL, and only Prometheus' own functions."
				faults = append(faults, carrier{o, node, node.Text()}.fault(err, "is no template that Prometheus can read", help))
			}
		}
	}
	return faults
}

// hasVictoriaMetrics matters because its operator converts each PrometheusRule, and reads MetricsQL.
func hasVictoriaMetrics(pass *rule.Pass) bool {
	for _, kind := range []string{"VMAlert", "VMRule"} {
		for range pass.Graph.Visible(kinds.GroupKind{Group: "operator.victoriametrics.com", Kind: kind}) {
			return true
		}
	}
	return false
}

var (
	quotedOrComment = lazy.Regexp(`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*|` + "`[^`]*`")
	logPipeline     = lazy.Regexp(`\}\s*(\||![=~]\s*"")`)
)

func withoutStrings(query string) string {
	return quotedOrComment().ReplaceAllStringFunc(query, func(match string) string {
		if match[0] == '#' {
			return ""
		}
		return `""`
	})
}

// isLogQL knows a query for Loki, whose ruler is given PrometheusRules by Grafana Alloy.
func isLogQL(query string) bool {
	return strings.ContainsAny(query, "|!") && logPipeline().MatchString(withoutStrings(query))
}

// queryError allows all experimental syntax, since the flags of the user's Prometheus are not known.
func queryError(query string) *syntaxError {
	if strings.TrimSpace(query) == "" {
		return nil
	}
	options := parser.Options{
		EnableExperimentalFunctions:  true,
		ExperimentalDurationExpr:     true,
		EnableExtendedRangeSelectors: true,
		EnableBinopFillModifiers:     true,
	}
	_, err := parser.NewParser(options).ParseExpr(query)
	if err == nil {
		return nil
	}
	failure := &syntaxError{reason: err.Error()}
	if listed, isListed := errors.AsType[parser.ParseErrors](err); isListed && len(listed) > 0 {
		failure = errorAt(query, int(listed[0].PositionRange.Start), listed[0].Err.Error())
	}
	failure.mayQuote = true
	// A placeholder in a string excuses only what is wrong with a string.
	judged := withoutStrings(query)
	if strings.Contains(failure.reason, "regexp") || strings.Contains(failure.reason, "escape") {
		judged = query
	}
	if value.HasPlaceholder(judged) || value.HasFillInMarker(judged) {
		return nil
	}
	return failure
}

// alertFunctions are those of NewTemplateExpander in template/template.go of Prometheus 3.16. Only their names matter.
var alertFunctions = sync.OnceValue(func() template.FuncMap {
	functions := template.FuncMap{}
	for name := range strings.FieldsSeq(`
		args externalURL first graphLink humanize humanize1024 humanizeDuration humanizePercentage humanizeTimestamp
		label match now parseDuration pathPrefix query reReplaceAll safeHtml sortByLabel stripDomain stripPort strvalue
		tableLink title toDuration toLower toTime toUpper urlQueryEscape value`) {
		functions[name] = strings.Clone
	}
	return functions
})

const alertVariables = "{{$labels := .Labels}}{{$externalLabels := .ExternalLabels}}{{$externalURL := .ExternalURL}}{{$value := .Value}}"

func parseAlertTemplate(text string) error {
	_, err := template.New(templateName).Funcs(alertFunctions()).Parse(alertVariables + text)
	return err
}

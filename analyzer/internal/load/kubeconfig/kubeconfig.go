// Package kubeconfig finds kubeconfigs by their content and reads them as clients do. It never
// opens a path or runs a command that one names.
package kubeconfig

import (
	"encoding/base64"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// ShapeRule is the id of the faults that keep a kubeconfig from being read at all.
const ShapeRule = "kubeconfig-shape"

// FromFile reads a file's documents. It returns nothing if the file is no kubeconfig, and only
// faults if it is one that cannot be read.
func FromFile(documents []parse.Document) (config *object.Kubeconfig, faults []finding.Finding) {
	if len(documents) == 0 {
		return nil, nil
	}
	switch first := documents[0]; {
	case isKubeconfig(first.Root) && !isTemplate(first):
		first.Origin.Privacy = source.Private
		return fromDocuments(documents)
	case first.Root == nil && isBroken(first.Origin.File, first.Text) && !isTemplate(first):
		first.Origin.Privacy = source.Private
		for _, fault := range first.Faults {
			fault.At.Secret = true
			faults = append(faults, fault)
		}
	case first.Root.Kind() == value.String || first.Root.IsUnknown():
		for _, text := range []string{first.Text, first.Root.Text()} {
			if layer, encoded := encoding(text); encoded {
				first.Root.MarkSecret()
				return nil, encodedFault(layer).of(nil, first.Root)
			}
		}
	}
	return nil, faults
}

func fromDocuments(documents []parse.Document) (*object.Kubeconfig, []finding.Finding) {
	config := read(documents[0].Root)
	if len(documents) > 1 {
		second := documents[1]
		at := source.Span{Origin: second.Origin, Line: second.Line, Column: 1}
		if second.Root != nil {
			at = second.Root.ValueSpan()
		}
		second.Origin.Privacy = max(second.Origin.Privacy, source.Private)
		at.Secret = true
		config.Flaws = append(config.Flaws, object.Flaw{
			At: at, Severity: finding.Warning, Message: "clients read only the first document of a kubeconfig, and silently ignore this one",
			Help: "Move it to a file of its own, or merge the files with `kubectl config view --flatten`.",
		})
	}
	return config, joinedOnce(documents[0])
}

// joinedOnce makes one fault of the top-level keys that are repeated where files were joined with cat.
func joinedOnce(document parse.Document) []finding.Finding {
	var joined, others []finding.Finding
	for _, fault := range document.Faults {
		if fault.Rule == finding.DuplicateKey && top.field(fault.Target) != nil &&
			fault.At.Column == document.Root.Get(fault.Target).KeySpan().Column {
			joined = append(joined, fault)
		} else {
			others = append(others, fault)
		}
	}
	// Fewer repeats are slips within one kubeconfig.
	const fewest = 3
	if len(joined) < fewest {
		return document.Faults
	}
	first := joined[0]
	first.Severity = finding.Error
	first.Message = "a second kubeconfig starts here, and clients silently keep only the later value of each key"
	first.Help = "Merge the files with `KUBECONFIG=one:two kubectl config view --flatten`."
	return append(others, first)
}

// refusal is why a value cannot be read as a kubeconfig at all.
type refusal struct {
	reason, help string
	// at is the carrier's place, unless a line within it is to blame.
	at *source.Span
}

func (r refusal) of(holder *object.Object, carrier *value.Node) []finding.Finding {
	found := finding.Finding{
		Rule:     ShapeRule,
		Severity: finding.Error,
		Message:  "the kubeconfig does not load: " + r.reason,
		Help:     r.help,
		At:       carrier.Span(),
	}
	if r.at != nil {
		found.At = *r.at
	}
	// The line may hold the whole kubeconfig.
	found.At.Secret = carrier.Kind() != value.Map
	if holder != nil {
		found.Object, found.Root, found.Path = holder.ID(), holder.Root, holder.Root.PathTo(carrier)
	}
	return []finding.Finding{found}
}

func encodedFault(layer string) refusal {
	help := "Decode it once more. A Secret takes one layer of base64 under data, and none under stringData."
	if layer == inJSONString {
		help = "It was serialised although it was text already: pass that text as it is."
	}
	return refusal{reason: "it is still wrapped in " + layer, help: help}
}

// FromProvider reads a provider's kubeconfig input, be it text or a map. It returns nothing for a
// path and for an empty or unknown value. The faults name no object.
func FromProvider(carrier *value.Node) (config *object.Kubeconfig, faults []finding.Finding) {
	if carrier.Kind() == value.Map {
		config = read(carrier)
		config.Carrier = carrier
		return config, nil
	}
	text := strings.TrimSpace(source.Decode(carrier.Text()))
	_, encoded := encoding(text)
	if !encoded && !strings.HasPrefix(text, "{") && !strings.Contains(text, "\n") && text != "[object Object]" {
		return nil, nil
	}
	return fromText(carrier, carrier.Text(), nil, true)
}

// fromText reads what a value carries. Unless the text is sure to be meant as a kubeconfig, its content decides.
func fromText(carrier *value.Node, text string, holder *object.Object, sure bool) (*object.Kubeconfig, []finding.Finding) {
	if layer, encoded := encoding(text); encoded {
		return nil, encodedFault(layer).of(holder, carrier)
	}
	if text = source.Decode(text); !sure && !mayBe(text) {
		return nil, nil
	}
	documents := parse.Embedded(carrier, text)
	if len(documents) == 0 || isTemplate(documents[0]) {
		return nil, nil
	}
	switch first := documents[0]; {
	case isKubeconfig(first.Root) || sure && first.Root.Kind() == value.Map:
		config, faults := fromDocuments(documents)
		config.Carrier, config.Holder = carrier, holder
		if holder != nil && hasSecret(config.Root) {
			// A ConfigMap's values are otherwise public.
			carrier.MarkSecret()
		}
		return config, faults
	case value.HasPlaceholder(text):
	case first.Root == nil && isFolded(text):
		return nil, refusal{
			reason: "its lines have been joined with spaces",
			help:   "Keep its line breaks: write | and not > after the key, and put a shell's variable in quotes.",
		}.of(holder, carrier)
	case first.Root == nil && (sure || hasMarks(text)):
		cause := first.Faults[len(first.Faults)-1]
		return nil, refusal{cause.Message, cause.Help, &cause.At}.of(holder, carrier)
	case sure:
		return nil, refusal{
			reason: "its text is no map of clusters, users and contexts",
			help:   "Pass the content of the kubeconfig as YAML or JSON text, or the path of its file.",
		}.of(holder, carrier)
	}
	return nil, nil
}

func hasSecret(root *value.Node) (found bool) {
	root.Walk(func(node *value.Node) bool {
		found = found || node.IsSecret()
		return !found
	})
	return found
}

// InObject finds the kubeconfigs among the values of a Secret or a ConfigMap.
func InObject(holder *object.Object) (configs []*object.Kubeconfig, faults []finding.Finding) {
	if holder.Group != "" || holder.Kind != "Secret" && holder.Kind != "ConfigMap" {
		return nil, nil
	}
	for _, field := range []string{"data", "stringData", "binaryData"} {
		for _, carrier := range holder.Get(field).Fields() {
			config, found := fromValue(holder, carrier, field == "binaryData" || field == "data" && holder.Kind == "Secret")
			if config != nil {
				configs = append(configs, config)
			}
			faults = append(faults, found...)
		}
	}
	return configs, faults
}

func fromValue(holder *object.Object, carrier *value.Node, decode bool) (*object.Kubeconfig, []finding.Finding) {
	if holder.Kind == "Secret" && isKubeconfig(carrier) {
		return nil, refusal{
			reason: "it is a nested map, and the API server takes only strings in " + holder.String(),
			help:   "Put it under stringData, and write | after the key to make the lines below it one string.",
		}.of(holder, carrier)
	}
	text := carrier.Text()
	if decode {
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return nil, nil
		}
		text = string(decoded)
	}
	return fromText(carrier, text, holder, false)
}

package policy

import (
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
)

// backendInput is one resolved edge to a Service.
type backendInput struct {
	traffic.Backend
	// referrer is shared by the edges of one object, which may have hundreds.
	referrer     func() *ast.Term
	allowedTypes *ast.Term
	// limited means that allowedTypes is not empty.
	limited bool
}

func allowedTypes(pass rule.Pass) *ast.Term {
	var allowed []*ast.Term
	for _, name := range pass.Settings.ServiceTypes {
		allowed = append(allowed, ast.StringTerm(name))
	}
	return ast.ArrayTerm(allowed...)
}

func backendInputs(pass rule.Pass) (inputs []input) {
	last := &backendInput{allowedTypes: allowedTypes(pass)}
	for _, backend := range traffic.Backends(pass.Graph) {
		in := &backendInput{backend, last.referrer, last.allowedTypes, len(pass.Settings.ServiceTypes) > 0}
		if from := backend.Reference.From; last.Reference == nil || last.Reference.From != from {
			in.referrer = sync.OnceValue(func() *ast.Term { return inputTerm(from.Root) })
		}
		inputs = append(inputs, in)
		last = in
	}
	return inputs
}

func (in *backendInput) kind() string { return in.Reference.From.Kind }

func (in *backendInput) origin() (string, *object.Object) {
	return in.Reference.At.Span().File(), in.Reference.From
}

func (in *backendInput) term() *ast.Term {
	settings := ast.NewObject()
	for name, setting := range in.Controller.Settings {
		settings.Insert(ast.StringTerm(name), ast.StringTerm(setting))
	}
	return ast.ObjectTerm(
		item("referrer", in.referrer()),
		textItem("path", in.Reference.From.Root.PathTo(in.Reference.At).Exact),
		item("service", inputTerm(in.Service.Root)),
		item("controller", ast.ObjectTerm(textItem("name", in.Controller.Name), item("settings", ast.NewTerm(settings)))),
		item("allowedServiceTypes", in.allowedTypes),
	)
}

// locate takes a path into the referrer, unless it starts with "service".
func (in *backendInput) locate(r result) (finding.Finding, bool) {
	blamed, other := in.Reference.From, in.Service.Related()
	path, inService := below(r.path, "service")
	if inService {
		blamed, other = in.Service, source.Related{Message: blamed.String(), At: in.Reference.At.Span()}
	} else {
		path, _ = below(path, "referrer")
	}
	fault, known := r.fault(blamed.Root, path)
	if r.path == "" {
		fault.At = in.Reference.At
	}
	fault.Object = blamed
	fault.Related = []source.Related{other}
	return r.finding(fault), known
}

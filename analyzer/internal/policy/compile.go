package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
)

// outreaching are the built-in functions that reach the network, files or the environment. The two
// for schemas do so through a $ref.
var outreaching = []string{"http.send", "net.lookup_ip_addr", "json.match_schema", "json.verify_schema", "opa.runtime"}

var capabilities = sync.OnceValue(func() *ast.Capabilities {
	allowed := ast.CapabilitiesForThisVersion()
	allowed.Builtins = slices.DeleteFunc(
		allowed.Builtins,
		func(function *ast.Builtin) bool { return slices.Contains(outreaching, function.Name) },
	)
	for _, function := range checkFunctions() {
		allowed.Builtins = append(allowed.Builtins, function.Decl)
	}
	// Nil would allow every host.
	allowed.AllowNet = []string{}
	return allowed
})

func newCompiler() *ast.Compiler { return ast.NewCompiler().WithCapabilities(capabilities()) }

func compile(modules map[string]*ast.Module, skipped ...ast.StageID) (*ast.Compiler, error) {
	compiler := newCompiler().WithSkipStages(skipped...)
	if compiler.Compile(modules); compiler.Failed() {
		return nil, describe(compiler.Errors)
	}
	return compiler, nil
}

func faultAt(at *ast.Location, format string, arguments ...any) error {
	if at == nil || at.File == "" {
		return fmt.Errorf(format, arguments...)
	}
	return fmt.Errorf("%s:%d: %s", at.File, max(at.Row, 1), fmt.Sprintf(format, arguments...))
}

// describe words OPA's errors as one line each, starting with the file and the line.
func describe(err error) error {
	if failed, ok := errors.AsType[*topdown.Error](err); ok {
		return faultAt(failed.Location, "the policy failed: %s", failed.Message)
	}
	all, _ := errors.AsType[ast.Errors](err)
	if one, ok := errors.AsType[*ast.Error](err); ok && len(all) == 0 {
		all = ast.Errors{one}
	}
	if len(all) == 0 {
		return err
	}
	described := make([]error, len(all))
	for i, fault := range all {
		message := fault.Message
		if name, undefined := strings.CutPrefix(message, "undefined function "); undefined && slices.Contains(outreaching, name) {
			message = name + " is turned off, as it can reach the network or the environment"
		}
		described[i] = faultAt(fault.Location, "the policy does not compile: %s", message)
	}
	return errors.Join(described...)
}

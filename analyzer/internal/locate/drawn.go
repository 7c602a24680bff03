package locate

import (
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
)

// drawnStack is the stack of an Ingress or a Service whose name or namespace a preview has just drawn at random.
// `pulumi up` draws again, so only the resource's own metadata tells the name.
type drawnStack struct {
	// resource is the logical name, which stands for the program's variable.
	resource string
	// namespace and name are empty where they are drawn.
	namespace, name string
}

func hasDrawnName(o *object.Object) bool {
	isNew := o.Resource != nil && (o.Resource.Action == object.Create || o.Resource.Action == object.Replace)
	return isNew && o.Unit.Format.IsPulumi() && len(o.FormerNames) > 0
}

// drawnStackOf returns nil for a load balancer whose stack will be as the input has it.
func drawnStackOf(b *balancer.Balancer) *drawnStack {
	member := b.Members[0].Object
	if b.Explicit || !member.Unit.Format.IsPulumi() || member.Resource == nil {
		return nil
	}
	drawn := drawnStack{resource: member.Resource.Name, namespace: member.Namespace, name: member.Name}
	if hasDrawnName(member) {
		drawn.name = ""
	}
	for _, o := range member.Unit.Objects {
		if o.GroupKind == kinds.Namespace && o.Name == member.Namespace && hasDrawnName(o) {
			drawn.namespace = ""
		}
	}
	if drawn.namespace != "" && drawn.name != "" {
		return nil
	}
	return &drawn
}

// template writes the stack with a placeholder for each part that is drawn, which is given the field's name.
func (d *drawnStack) template(placeholder func(field string) string) string {
	namespace, name := d.namespace, d.name
	if namespace == "" {
		namespace = placeholder("namespace")
	}
	if name == "" {
		name = placeholder("name")
	}
	return namespace + "/" + name
}

func (d *drawnStack) variable(spell func(words []string) string) string {
	words := wordsOf(d.resource)
	if len(words) == 0 || words[0][0] <= '9' {
		words = append([]string{"resource"}, words...)
	}
	return spell(words)
}

func (d *drawnStack) String() string {
	return d.template(func(field string) string { return fmt.Sprintf("${%s.metadata.%s}", d.variable(camelCase), field) })
}

// quoting returns a language's way to write a tag's value, in which the drawn stack becomes an expression.
func (e *Entry) quoting(expression func(*drawnStack) string) func(string) string {
	return func(text string) string {
		if e.drawn != nil && text == e.Stack {
			return expression(e.drawn)
		}
		return quoteJSON(text)
	}
}

func inTypeScript(d *drawnStack) string {
	// Only a name that the API server refuses could end the literal.
	return "pulumi.interpolate`" + strings.NewReplacer("`", "", `\`, "").Replace(d.String()) + "`"
}

func inPython(d *drawnStack) string {
	var arguments string
	format := d.template(func(field string) string {
		arguments += fmt.Sprintf(", %s.metadata.%s", d.variable(snakeCase), field)
		return "{}"
	})
	return "pulumi.Output.format(" + quoteJSON(format) + arguments + ")"
}

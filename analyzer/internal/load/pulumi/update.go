package pulumi

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// setAction sums up the steps that leave a resource in the stack. An import changes nothing in the cluster.
func (e *entry) setAction(ops []string) {
	switch {
	case e.Data:
		e.Action = object.Read
	case slices.Contains(ops, "replace"), slices.Contains(ops, "create-replacement"):
		e.Action = object.Replace
	case slices.Contains(ops, "create"):
		e.Action = object.Create
	case slices.Contains(ops, "update"):
		e.Action = object.Update
	default:
		e.Action = object.Same
	}
	e.creating = e.Action == object.Create || e.Action == object.Replace
}

// addEarlier gives a resource its side before the update. It runs once all entries have their objects.
func (s *stack) addEarlier(e *entry) {
	switch {
	case e.Action == object.Same:
		e.Before = e.Inputs
	case e.Action == object.Delete, e.Action == object.Forget:
		e.Before = e.Inputs
		e.Earlier = e.Object
		hideKubeconfig(e.Before)
	case e.replaces != nil:
		e.Before = e.replaces.Inputs
		e.Earlier = e.replaces.Object
		hideKubeconfig(e.Before)
		e.Before.MarkSecretAs(e.Inputs)
	case e.Before != nil:
		decode(e.Before)
		hideKubeconfig(e.Before)
		e.Before.MarkSecretAs(e.Inputs)
		s.addUpdated(e)
	}
}

// addUpdated makes the object that a resource's earlier inputs describe.
func (s *stack) addUpdated(e *entry) {
	if e.Object == nil {
		e.Before.TakeLiterally()
		hideEmbedded(&entry{Resource: &object.Resource{Type: e.Type, Inputs: e.Before}})
		if _, kind, _ := splitType(e.Type); strings.HasPrefix(kind, "Secret") {
			hideSecret(e.Before)
			e.Before.Get("items").MarkSecret()
		}
		return
	}
	e.Earlier = s.newObject(e, e.Before, e.Object.Get("apiVersion").Text(), e.Object.Kind)
	e.Earlier.Role = e.Object.Role
	e.Earlier.Unit = s.unit
	e.Earlier.Resource = e.Resource
	e.Earlier.Cluster = e.Object.Cluster
	if e.Object.Kind == "Secret" {
		hideSecret(e.Before)
	}
}

// hideKubeconfig marks an earlier kubeconfig as a whole, since no reader finds the credentials in it.
func hideKubeconfig(before *value.Node) { before.Get("kubeconfig").MarkSecret() }

// complaints are how the SDKs begin the text that an Output gives in place of its value: those of Node.js, of .NET
// and Java, and of Python.
var complaints = []string{
	"Calling [toString] on an [Output<T>]", "Calling [toJSON] on an [Output<T>]",
	"Calling [ToString] on an [Output<T>]", "Calling __str__ on an Output[T]",
}

// findStringified records the values that hold a complaint, and makes them unknown, so that no other rule judges them.
func (s *stack) findStringified(e *entry) {
	values := e.Inputs
	if e.Type == stackType {
		values = e.Outputs
	}
	values.Walk(func(node *value.Node) bool {
		text := node.Text()
		holds := func(complaint string) bool { return strings.Contains(text, complaint) }
		if holds("Output") && slices.ContainsFunc(complaints, holds) {
			node.Replace(value.NewUnknown(node.ValueSpan()))
			s.unit.Stack.Stringified = append(s.unit.Stack.Stringified, object.Input{Resource: e.Resource, At: node})
		}
		return true
	})
}

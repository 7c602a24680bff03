// Package manifest finds the Kubernetes objects in parsed documents, and tells them from other YAML.
package manifest

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Why a file holds no object.
const (
	NotManifest = "no Kubernetes object"
	Template    = "template of another tool"
	ToolConfig  = "tool configuration"
	Encrypted   = "encrypted"
)

// Content is what one file holds.
type Content struct {
	// Objects have no unit yet, and no namespace but the one that they state.
	Objects []*object.Object
	Faults  []finding.Finding
	Unread  []object.Unread
	// Skipped says why the file is passed over, if it is.
	Skipped string
}

// Read takes the objects from the documents of a file that nothing is known to apply. A broken document is a fault
// only if it is klint's business: it looks like an object, its neighbours are objects, or the user named the file.
func Read(documents []parse.Document, named bool) Content {
	if IsTemplate(documents) {
		return unreadTemplate(documents)
	}
	return read(documents, named, plainObjects)
}

// plainObjects is Objects for a file that nothing is known to apply, which may be another tool's settings.
func plainObjects(root *value.Node) (objects []*object.Object, reason string) {
	objects, reason = Objects(root)
	if len(objects) == 1 && (onlyLooksLikeObject(objects[0]) || isRecord(objects[0])) {
		return nil, ToolConfig
	}
	return objects, reason
}

// ReadApplied takes the objects from a file that a tool applies as it lies, so that no placeholder excuses broken YAML.
func ReadApplied(documents []parse.Document) Content {
	if HasDirectives(documents) {
		return unreadTemplate(documents)
	}
	return read(documents, true, AppliedObjects)
}

func unreadTemplate(documents []parse.Document) Content {
	content := Content{Skipped: Template}
	for _, document := range documents {
		content.keepUnread(document)
	}
	return content
}

func read(documents []parse.Document, named bool, objectsOf func(*value.Node) ([]*object.Object, string)) Content {
	var content Content
	skipped := NotManifest
	amongObjects := len(documents) > 1 && slices.ContainsFunc(documents, func(document parse.Document) bool {
		if !isAPIVersion(document.Root.Get("apiVersion")) || !isText(document.Root.Get("kind")) {
			return false
		}
		// Other tools have such documents too, beside ones that have no kind.
		objects, _ := objectsOf(document.Root)
		return len(objects) > 0
	})
	if amongObjects {
		objectsOf = AppliedObjects
	}
	for _, document := range documents {
		objects, reason := objectsOf(document.Root)
		if len(objects) == 0 {
			if reason != NotManifest {
				skipped = reason
			}
			continue
		}
		content.Objects = append(content.Objects, objects...)
		if document.Braces {
			content.Faults = append(content.Faults, bracesFault(document))
		}
		content.Faults = append(content.Faults, attribute(document.Faults, objects)...)
		if objects[0].Kind == "" {
			content.keepUnread(document)
		}
	}
	isManifest := named || len(content.Objects) > 0 || slices.ContainsFunc(documents, func(document parse.Document) bool {
		return document.Root == nil && LooksLikeObject(document.Text)
	})
	for i, document := range documents {
		if document.Root == nil && isManifest {
			if i > 0 && documents[i-1].Origin.Privacy != source.Public && !LooksLikeObject(document.Text) {
				// A --- within a Secret's value has cut this off from it.
				Hide(document)
			}
			content.Faults = append(content.Faults, document.Faults...)
			content.keepUnread(document)
		}
	}
	if len(content.Objects) == 0 && len(content.Faults) == 0 {
		content.Skipped = skipped
	}
	return content
}

// Hide marks a document as a part of a Secret. If it is broken, nothing tells its values from the rest, so none is quoted.
func Hide(document parse.Document) {
	document.Origin.Privacy = max(document.Origin.Privacy, source.Private)
	for i := range document.Faults {
		document.Faults[i].At.Secret = document.Faults[i].At.Secret || document.Root == nil
	}
}

// ReadTemplate takes a file that its name shows to be another tool's template. It may make what its text names.
func ReadTemplate(file, text string) Content {
	content := Content{Skipped: Template}
	content.keepUnread(parse.Document{Text: text, Origin: &source.Origin{File: file}})
	return content
}

func (c *Content) keepUnread(document parse.Document) {
	if len(document.Text) <= source.MaxDocumentBytes &&
		(strings.Contains(document.Text, "kind") || strings.Contains(document.Text, "apiVersion")) {
		c.Unread = append(c.Unread, object.Unread{File: document.Origin.File, Text: document.Text})
	}
}

// attribute names the object of faults that lie in a document of one object.
func attribute(faults []finding.Finding, objects []*object.Object) []finding.Finding {
	if len(objects) == 1 {
		for i := range faults {
			faults[i].Root, faults[i].Object = objects[0].Root, objects[0].ID()
		}
	}
	return faults
}

// Objects unwraps lists and arrays. Where it finds no object, it says why.
func Objects(root *value.Node) (objects []*object.Object, reason string) {
	if root.Kind() == value.List {
		return itemsOf(root, nil)
	}
	apiVersion, kind := root.Get("apiVersion"), root.Get("kind")
	switch {
	case root.Get("sops").Kind() == value.Map && strings.HasPrefix(kind.Text(), "ENC["):
		return nil, Encrypted
	case !isText(apiVersion) || kind.Str() == "":
		if kind.IsUnknown() || !hasObjectShape(root) {
			return nil, NotManifest
		}
	case strings.HasSuffix(kind.Str(), "List") && (root.Get("items") != nil || kind.Str() == "List") && root.Get("spec") == nil:
		return itemsOf(root.Get("items"), root)
	case !isAPIVersion(apiVersion) && root.Get("metadata", "name") == nil:
		return nil, NotManifest
	}
	if root.Get("sops").Kind() == value.Map {
		root = withoutSOPS(root)
	}
	o := object.New(root)
	if isToolConfig(o) {
		return nil, ToolConfig
	}
	return []*object.Object{o}, ""
}

// AppliedObjects is Objects for a document that is sent to a cluster, such as the output of a build.
// Any map there is meant as an object, whatever it lacks.
func AppliedObjects(root *value.Node) (objects []*object.Object, reason string) {
	objects, reason = Objects(root)
	isList := strings.HasSuffix(root.Get("kind").Text(), "List")
	lacksType := !isText(root.Get("apiVersion")) || !isText(root.Get("kind"))
	if len(objects) == 0 && reason == NotManifest && root.Kind() == value.Map && root.Len() > 0 && lacksType && !isList {
		return []*object.Object{object.New(root)}, ""
	}
	return objects, reason
}

// withoutSOPS gives the object as it is once decrypted. A Secret keeps its keys, and its values are unknown.
func withoutSOPS(root *value.Node) *value.Node {
	root = root.Without("sops")
	for _, key := range []string{"data", "stringData"} {
		data := root.Get(key)
		if root.Get("kind").Str() != "Secret" || data.Kind() != value.Map {
			continue
		}
		fields := make([]value.Node, 0, data.Len())
		for name, field := range data.Fields() {
			content := *field
			// A ciphertext is unknown already, and its text tells two copies apart.
			if !strings.HasPrefix(field.Text(), "ENC[") {
				content = value.NewUnknown(field.ValueSpan())
			}
			fields = append(fields, value.Field(name, field.KeySpan(), content))
		}
		root = root.With(*data.WithChildren(fields))
	}
	return root
}

func isText(node *value.Node) bool {
	return (node.Kind() == value.String || node.IsUnknown()) && node.Text() != ""
}

// itemsOf reads a list's items. Those of a typed list take their kind and version from it.
func itemsOf(items, list *value.Node) (objects []*object.Object, reason string) {
	itemKind := strings.TrimSuffix(list.Get("kind").Str(), "List")
	for item := range items.Items() {
		if itemKind != "" && item.Kind() == value.Map && item.Get("kind") == nil && item.Get("apiVersion") == nil {
			kind := list.Get("kind")
			item = item.With(*list.Get("apiVersion")).With(value.Field("kind", kind.KeySpan(), value.NewString(itemKind, kind.Span())))
		}
		found, _ := Objects(item)
		objects = append(objects, found...)
	}
	return objects, NotManifest
}

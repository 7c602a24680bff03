// Package usage works out, from the syntax of a chart's templates alone, which values they read, how they print them,
// and which conditions guard their branches. Where it cannot follow a value, it takes all of it as read.
package usage

import (
	"slices"
	"strings"
	"text/template/parse"
)

// Any stands in a path for a computed key, and for each item of a list.
const Any = "*"

// Global is the key whose values a chart shares with its dependencies.
const Global = "global"

// TopTree is the name of the template that is a file itself.
const TopTree = "\x00"

// File is a file under templates/.
type File struct {
	// Name is the path from the top chart.
	Name, Text string
	// Trees holds the file's own template and those that it defines. It lacks TopTree if the file does not parse.
	Trees map[string]*parse.Tree
}

// Parse reads a template. It leaves a fault of the syntax to the render.
func Parse(text string) map[string]*parse.Tree {
	trees := map[string]*parse.Tree{}
	tree := parse.New(TopTree)
	tree.Mode = parse.SkipFuncCheck
	_, _ = tree.Parse(text, "", "", trees)
	return trees
}

// Chart is the top chart, or a dependency under one of its names.
type Chart struct {
	// Prefix leads from the top chart's values to its own.
	Prefix []string
	// Switches are the paths of the conditions that turn it on, and the charts above it.
	Switches [][]string
	Files    []File
	// Texts are its values and its other files, which tpl may run.
	Texts []string
	// ReadByOthers are the paths from its values that Helm itself, or a dependency that is not at hand, may read.
	ReadByOthers [][]string
	// IsRepeat marks a further alias of a chart, whose branches are listed already.
	IsRepeat bool
}

// Usage is what the templates of a chart and of its dependencies do with the values.
type Usage struct {
	Values   *Key
	Branches []Branch
	// Refusals are the conditions under which a template calls fail.
	Refusals []*Condition
	// Prints lists each place where a value is written out or required.
	Prints []*Print
	// Needs holds, for each template, the files that it runs: itself, and those that it includes.
	Needs map[string]map[string]bool
	// SharesState is true if a template changes the values, so that another may depend on it.
	SharesState bool
}

// Key is a path into the values that a template reads.
type Key struct {
	Path     []string
	Children map[string]*Key
	// First is the first place that reads it. It has no file if only tpl, or a helper that is not surely called, may.
	First Place
	// Whole means that everything below it is read too.
	Whole bool
	// Tested means that a condition or a default depends on it, and Assigned that a template sets it.
	Tested, Assigned bool
	// Ranged means that a template loops over it, and RangedByKey that the loop names the keys too.
	Ranged, RangedByKey bool
	// Polymorphic means that a template asks for its type.
	Polymorphic bool
	// Numeric means that a template computes with it, and Compared that it holds it against a text.
	Numeric, Compared bool
	Prints            []*Print

	// isChart marks the values of a chart, as opposed to a key of them.
	isChart bool
}

// Place is a position in a template.
type Place struct {
	File string
	Line int
}

// Print is an action that writes a value out.
type Print struct {
	Key *Key
	// At is the action, and Top the line of the template whose output it is part of.
	At, Top Place
	Guard   *Condition
	// Functions are those that the value passes through, in order.
	Functions []string
	// Before is the text of its line before it, and Field the key whose whole value it is, on that line or the one above.
	Before, Field string
	// InText means that it is only a part of its line's value.
	InText bool
	// HasDefault means that something else is written if it is empty.
	HasDefault bool
}

// Through reports whether the value passes through any of the functions.
func (p *Print) Through(functions ...string) bool {
	return slices.ContainsFunc(p.Functions, func(name string) bool { return slices.Contains(functions, name) })
}

// IsStructured reports whether the value is written as YAML or JSON.
func (p *Print) IsStructured() bool {
	return p.Through("toYaml", "mustToYaml", "toYamlPretty", "toJson", "mustToJson", "toPrettyJson", "toRawJson", "toToml")
}

// Branch is a block that only runs under a condition.
type Branch struct {
	// Template is the one whose output it is part of. First and Last are its lines there, or the line that calls its helper.
	Template    string
	First, Last int
	// Guard is its own condition together with those around it.
	Guard *Condition
	// Narrows means that it reads .Values or the like from a dot that is not the top object.
	Narrows bool
	// WritesObject means that its text holds an apiVersion.
	WritesObject bool
}

// Name is the last step of the path.
func (k *Key) Name() string {
	if len(k.Path) == 0 {
		return ""
	}
	return k.Path[len(k.Path)-1]
}

// BarePrint returns the first action that writes the value with no default, and under no condition on it or on
// one that cannot be told. It returns nil if there is none.
func (k *Key) BarePrint() *Print {
	for _, printed := range k.Prints {
		if !printed.HasDefault && !printed.Guard.mayDependOn(k) {
			return printed
		}
	}
	return nil
}

// Readers are the keys that stand for one path of the values. Computed keys make them several.
type Readers struct {
	top  *Key
	keys []*Key
	// Whole means that everything at and below the path is read.
	Whole bool
}

// Top returns the readers of the values as a whole.
func (u *Usage) Top() Readers {
	return Readers{top: u.Values, keys: []*Key{u.Values}, Whole: u.Values.Whole}
}

// Below returns the readers of a key, or with Any those of the items of a list.
func (r Readers) Below(name string) Readers {
	below := Readers{top: r.top, Whole: r.Whole}
	for _, key := range r.keys {
		if key.isChart && name == Global {
			key = r.top
		}
		for _, step := range slices.Compact([]string{name, Any}) {
			if child := key.Children[step]; child != nil {
				below.keys = append(below.keys, child)
				below.Whole = below.Whole || child.Whole
			}
		}
	}
	return below
}

// At returns the readers of a path from here.
func (r Readers) At(path []string) Readers {
	for _, step := range path {
		r = r.Below(step)
	}
	return r
}

// IsRead reports whether the path, or anything below it, is read.
func (r Readers) IsRead() bool { return r.Whole || len(r.keys) > 0 }

// IsReadByTemplate is false for a path that only Helm itself or tpl may read, such as tags.
func (r Readers) IsReadByTemplate() bool {
	return slices.ContainsFunc(r.keys, func(key *Key) bool { return key.First.File != "" })
}

// Names lists the keys directly below the path that are read by name.
func (r Readers) Names() (names []string) {
	for _, key := range r.keys {
		for name := range key.Children {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// IsOnlyTested reports whether the templates ask no more of the path than whether it is empty.
func (r Readers) IsOnlyTested() bool {
	return !slices.ContainsFunc(r.keys, func(key *Key) bool { return len(key.Children) > 0 || key.isChart })
}

// Prints lists the actions that write the path's own value.
func (r Readers) Prints() (prints []*Print) {
	for _, key := range r.keys {
		prints = append(prints, key.Prints...)
	}
	return prints
}

// Dotted writes a path as Helm's --set takes it.
func Dotted(path []string) string {
	steps := make([]string, len(path))
	for i, step := range path {
		steps[i] = setEscapes.Replace(step)
	}
	return strings.Join(steps, ".")
}

var setEscapes = strings.NewReplacer(".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)

package explore

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Origin says how much of a setting klint made up. A higher one proves less.
type Origin uint8

const (
	// Flag is a boolean, or a constant or an API that the template itself names.
	Flag Origin = iota
	// Sample has made-up content in a shape that is known.
	Sample
	// Guess has a made-up shape too.
	Guess
)

// Setting is one made-up value, or one API that the cluster is said to serve.
type Setting struct {
	Path []string
	// Second is another sample of the same shape, or nil.
	Value, Second *value.Node
	API           string
	Origin        Origin
	// isFill marks one that enters no branch, and only gives a value that a template prints.
	isFill bool
}

// argument is how `helm template` takes the setting.
func (s Setting) argument() string {
	name := usage.Dotted(s.Path)
	isPlain := plainWord().MatchString(s.Value.Text()) && !typedWord().MatchString(s.Value.Text())
	switch kind := s.Value.Kind(); {
	case s.API != "":
		return "--api-versions " + ShellWord(s.API)
	case kind == value.Bool, kind == value.Int, kind == value.String && isPlain:
		return "--set " + ShellWord(name+"="+s.Value.Text())
	}
	return "--set-json " + ShellWord(name+"="+build.JSON(s.Value))
}

var (
	plainWord = lazy.Regexp(`^[A-Za-z][\w./-]*$`)
	// typedWord is text that --set takes for another type.
	typedWord = lazy.Regexp(`(?i)^(true|false|null)$`)
	shellSafe = lazy.Regexp(`^[\w./=-]+$`)
)

// ShellWord quotes text where a shell needs that.
func ShellWord(text string) string {
	if shellSafe().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Arguments writes settings as `helm template` takes them.
func Arguments(settings []Setting) string {
	arguments := make([]string, len(settings))
	for i, setting := range settings {
		arguments[i] = setting.argument()
	}
	return strings.Join(arguments, " ")
}

// Values joins the settings of a trial into the content of one values file.
func (t Trial) Values() *value.Node {
	root := new(value.NewMap(nil, source.Span{}))
	for _, setting := range t.Settings {
		content := setting.Value
		if t.Second {
			content = cmp.Or(setting.Second, content)
		}
		if setting.API == "" {
			root = put(root, setting.Path, content)
		}
	}
	return root
}

// APIs lists those that the settings of a trial add.
func (t Trial) APIs() (apis []string) {
	for _, setting := range t.Settings {
		if setting.API != "" {
			apis = append(apis, setting.API)
		}
	}
	return apis
}

func put(into *value.Node, path []string, content *value.Node) *value.Node {
	if len(path) == 0 {
		return content
	}
	if into.Kind() != value.Map {
		into = new(value.NewMap(nil, source.Span{}))
	}
	return into.With(value.Field(path[0], source.Span{}, *put(into.Get(path[0]), path[1:], content)))
}

// id tells the settings of one render apart.
func (s Setting) id() string { return s.API + pathID(s.Path) }

func pathID(path []string) string { return strings.Join(path, "\x00") }

func (s Setting) equals(other Setting) bool {
	return s.API == other.API && slices.Equal(s.Path, other.Path) && s.Value.Text() == other.Value.Text()
}

func holdsAll(settings, part []Setting) bool {
	return !slices.ContainsFunc(part, func(setting Setting) bool { return !slices.ContainsFunc(settings, setting.equals) })
}

// switchesOf returns the settings that enter a branch.
func switchesOf(settings []Setting) []Setting {
	return slices.DeleteFunc(slices.Clone(settings), func(setting Setting) bool { return setting.isFill })
}

func weakest(settings []Setting) (origin Origin) {
	for _, setting := range settings {
		origin = max(origin, setting.Origin)
	}
	return origin
}

package explore

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

//go:embed samples.yaml
var samplesText string

var fieldSamples = sync.OnceValue(func() *value.Node { return parse.Documents("samples.yaml", samplesText)[0].Root })

// sampler makes up the content of an empty value.
type sampler struct {
	*Chart
	// second is true for the second sample, which differs from the first.
	second bool
	// guessed is set once nothing tells the shape of some part.
	guessed bool
}

// sampleFor returns the setting that fills an empty value.
func (c *Chart) sampleFor(key *usage.Key, path []string) Setting {
	first := sampler{Chart: c}
	second := sampler{Chart: c, second: true}
	setting := Setting{Path: path, Value: first.fill(key, path, 0), Second: second.fill(key, path, 0), Origin: Sample}
	switch {
	case first.guessed:
		setting.Origin = Guess
	case setting.Value.Kind() == value.Bool:
		setting.Origin = Flag
	}
	return setting
}

// maxSampleDepth ends a sample whose fields a recursive helper reads.
const maxSampleDepth = 6

func (s *sampler) fill(key *usage.Key, path []string, depth int) *value.Node {
	declared := s.declaredKind(path)
	items := key.Children[usage.Any]
	switch {
	case depth > maxSampleDepth:
		s.guessed = true
		return s.text()
	case declared == value.Bool:
		return scalar(value.Bool, "true")
	case len(key.Children) > 0 && items == nil:
		s.guessed = s.guessed || declared != value.Absent && declared != value.Map
		return s.fields(key, path, depth)
	case key.Ranged && items != nil:
		return s.collection(key, path, declared, depth)
	case declared == value.Map || declared == value.List || slices.ContainsFunc(key.Prints, (*usage.Print).IsStructured):
		return s.structure(key, path, declared)
	}
	return s.simple(key, path, declared)
}

// declaredKind is the type that the default has, or else the one that the schema asks for.
func (s *sampler) declaredKind(path []string) value.Kind {
	if current := s.Value(path); current.IsSet() {
		return current.Kind()
	}
	byName := map[string]value.Kind{
		"boolean": value.Bool, "integer": value.Int, "number": value.Int,
		"string": value.String, "object": value.Map, "array": value.List,
	}
	return byName[s.Schema(path).Get("type").Str()]
}

// fields makes a map of what the templates read of it. An optional field is left to the goal that asks for it,
// unless no setting could reach it.
func (s *sampler) fields(key *usage.Key, path []string, depth int) *value.Node {
	var fields, optional []value.Node
	for _, name := range slices.Sorted(maps.Keys(key.Children)) {
		child := key.Children[name]
		isOptional := child.Tested && (len(child.Children) == 0 || child.Ranged)
		part := sampler{Chart: s.Chart, second: s.second}
		field := value.Field(name, source.Span{}, *part.fill(child, append(slices.Clip(path), name), depth+1))
		switch {
		case isOptional && part.guessed:
		case isOptional && !slices.Contains(path, usage.Any):
			optional = append(optional, field)
		default:
			s.guessed = s.guessed || part.guessed
			fields = append(fields, field)
		}
	}
	if len(fields) == 0 && len(optional) > 0 {
		fields = optional[:1]
	}
	if len(fields) == 0 {
		s.guessed = true
		return s.pairs(path)
	}
	return new(value.NewMap(fields, source.Span{}))
}

// collection makes two entries for a range.
func (s *sampler) collection(key *usage.Key, path []string, declared value.Kind, depth int) *value.Node {
	items := key.Children[usage.Any]
	field := s.fieldSample(path, declared)
	isPrintedWhole := slices.ContainsFunc(slices.Concat(key.Prints, items.Prints), (*usage.Print).IsStructured)
	needsFields := slices.ContainsFunc(slices.Collect(maps.Values(items.Children)), func(child *usage.Key) bool { return !child.Tested })
	if field != nil && !needsFields && (isPrintedWhole || field.Kind() == value.Map && !key.RangedByKey) {
		return field
	}
	isMap := declared == value.Map || declared != value.List && key.RangedByKey
	// Charts often write {} for an empty list, and a range with an index looks like one over a map.
	isUnclear := isMap != key.RangedByKey && isMap || declared == value.Absent && key.RangedByKey && field == nil
	s.guessed = s.guessed || isUnclear || declared == value.String || isPrintedWhole && len(items.Children) == 0
	var entries []value.Node
	for _, suffix := range []string{"-a", "-b"} {
		entry := withWord(s.fill(items, append(slices.Clip(path), usage.Any), depth+1), source.SampleText, source.SampleText+suffix)
		if isMap {
			entry = value.Field(s.word(path)+suffix, source.Span{}, entry)
		}
		entries = append(entries, entry)
	}
	if isMap {
		return new(value.NewMap(entries, source.Span{}))
	}
	return new(value.NewList(entries, source.Span{}))
}

// structure is for a value that a template passes on without a look inside.
func (s *sampler) structure(key *usage.Key, path []string, declared value.Kind) *value.Node {
	isUnderField := len(key.Prints) > 0 && !slices.ContainsFunc(key.Prints, func(p *usage.Print) bool { return p.Field == "" })
	isText := slices.ContainsFunc(key.Prints, func(p *usage.Print) bool { return !p.IsStructured() && !p.Through("required") })
	// A map that is printed as it is may be meant as text, whatever its default.
	s.guessed = s.guessed || isText && !key.Polymorphic
	if field := s.fieldSample(path, declared); field != nil && (declared != value.Absent || isUnderField) {
		return field
	}
	if example := s.Example(path); example.Len() > 0 && (declared == value.Absent || declared == example.Kind()) {
		return new(s.withOwnTexts(example))
	}
	// Where the value is all that a key holds, any content gives YAML of the same form.
	s.guessed = s.guessed || !isUnderField || declared != value.Map && declared != value.List || s.fieldSample(path, value.Absent) != nil
	// Charts often write {} for a list, so the second sample is of the other type.
	if (declared == value.List) != s.second {
		return new(value.NewList([]value.Node{*s.pairs(path), *s.pairs(path)}, source.Span{}))
	}
	return s.pairs(path)
}

// fieldSample returns that of the Kubernetes field which the value is named after, if the types agree.
func (s *sampler) fieldSample(path []string, declared value.Kind) *value.Node {
	name := strings.ToLower(path[len(path)-1])
	var best *value.Node
	for field, sample := range fieldSamples().Fields() {
		if strings.HasSuffix(name, strings.ToLower(field)) && len(field) > len(best.Key()) {
			best = sample
		}
	}
	if best == nil || declared != value.Absent && declared != best.Kind() {
		return nil
	}
	return new(withWord(best, "WORD", s.word(path)))
}

var numberName = lazy.Regexp(`(?i)(port|seconds|replicas|count|limit|percentage|weight|available|priority|user|group|uid|gid)$`)

// simple is for a flag, a number or a text.
func (s *sampler) simple(key *usage.Key, path []string, declared value.Kind) *value.Node {
	if choices := s.Schema(path).Get("enum"); choices.Index(choices.Len()-1).Text() != "" {
		last := choices.Index(choices.Len() - 1)
		return scalar(last.Kind(), last.Text())
	}
	if declared == value.Absent && len(key.Prints) == 0 && !key.Whole && !key.Numeric && !key.Compared {
		s.guessed = s.guessed || key.Polymorphic || len(key.Children) > 0
		return scalar(value.Bool, "true")
	}
	// Text that fills lines of its own is YAML or a file's content, and a join takes a list.
	isBlock := func(p *usage.Print) bool {
		isAlone := !p.InText && !strings.ContainsAny(p.Before, ":-")
		return isAlone && p.At == p.Top || p.Through("indent", "nindent", "join", "fromYaml", "fromJson", "sortAlpha", "b64dec")
	}
	s.guessed = s.guessed || len(key.Children) > 0 || slices.ContainsFunc(key.Prints, isBlock)
	isNumber := key.Numeric || declared != value.String && numberName().MatchString(path[len(path)-1])
	if declared != value.Int && declared != value.Float && !isNumber {
		return s.text()
	}
	number := 2
	if strings.HasSuffix(strings.ToLower(path[len(path)-1]), "port") {
		number = 30080
	}
	if s.second {
		number++
	}
	return scalar(value.Int, strconv.Itoa(number))
}

func (s *sampler) text() *value.Node {
	if s.second {
		return scalar(value.String, "other."+source.SampleText)
	}
	return scalar(value.String, source.SampleText)
}

func (s *sampler) pairs(path []string) *value.Node {
	return new(withWord(fieldSamples().Get("labels"), "WORD", s.word(path)))
}

var notInWord = lazy.Regexp(`[^a-z0-9]+`)

// word gives each value keys of its own, since several values may be written into one map.
func (s *sampler) word(path []string) string {
	const longest = 40
	word := notInWord().ReplaceAllString(strings.ToLower(strings.Join(path[max(0, len(path)-2):], "-")), "-")
	word = strings.Trim(word[:min(len(word), longest)], "-")
	if s.second || word == "" {
		return word + "x"
	}
	return word
}

// withOwnTexts keeps only the shape of a commented example, whose texts may be passwords or templates.
func (s *sampler) withOwnTexts(example *value.Node) value.Node {
	return rebuild(example, func(key string) string { return key }, func(string) string { return s.text().Text() })
}

func withWord(sample *value.Node, mark, word string) value.Node {
	replace := func(text string) string { return strings.ReplaceAll(text, mark, word) }
	return rebuild(sample, replace, replace)
}

// rebuild copies a tree with other keys and texts. The copy has no position, since it stands in no file.
func rebuild(node *value.Node, key, text func(string) string) value.Node {
	var children []value.Node
	switch node.Kind() {
	case value.Map:
		for name, field := range node.Fields() {
			children = append(children, value.Field(key(name), source.Span{}, rebuild(field, key, text)))
		}
		return value.NewMap(children, source.Span{})
	case value.List:
		for item := range node.Items() {
			children = append(children, rebuild(item, key, text))
		}
		return value.NewList(children, source.Span{})
	case value.String, value.Unknown:
		return *scalar(value.String, text(node.Text()))
	default:
		return *scalar(node.Kind(), node.Text())
	}
}

func scalar(kind value.Kind, text string) *value.Node {
	return new(value.NewScalar(kind, text, source.Span{}))
}

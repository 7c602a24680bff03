package load

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/helmfile"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/standing"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// ErrEmpty is wrapped by the refusal of a named file or stream that has no content.
var ErrEmpty = errors.New("empty")

// file is one file on its way through the readers.
type file struct {
	name string
	// named is true if the user named this very file, or piped it in.
	named bool
	// size is 0 for a stream.
	size int64
	// text is the decoded content, once it has been read.
	text string

	// A manifest's objects join their neighbours'; any other input makes whole units.
	manifest manifest.Content
	standing object.Standing
	// applier is the script that passes the file to kubectl, and testInputs what the file names as a test of a harness.
	applier    string
	testInputs []string
	creators   []object.PossibleCreator
	generated  []*object.Object
	units      []*object.Unit
	skip       finding.Skip
	// isHelmfile is read later, together with the files that it names.
	isHelmfile bool
	// err ends the run: the user named something that cannot be checked.
	err error
}

func worthOpening(name string) bool {
	if extension := path.Ext(name); strings.HasSuffix(name, "~") || slices.Contains([]string{".orig", ".bak", ".rej"}, extension) {
		return false
	}
	return isManifestName(name) || isTemplateName(name) || isKubeconfigName(name) || isStateName(name)
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name)))
}

func isTemplateName(name string) bool {
	return slices.Contains(
		[]string{".j2", ".jinja", ".jinja2", ".tpl", ".tmpl", ".gotmpl", ".tftpl", ".template", ".erb"},
		strings.ToLower(path.Ext(name)),
	)
}

func (r Request) readFile(name string) *file {
	f := &file{name: name, named: r.names(name)}
	opened, err := r.Tree.Open(name)
	if err != nil {
		f.unreadable(err)
		return f
	}
	defer func() { _ = opened.Close() }()
	if info, err := opened.Stat(); err == nil {
		f.size = info.Size()
	}
	r.read(f, opened)
	if len(f.manifest.Objects) == 0 {
		f.text = ""
	}
	return f
}

func (r Request) readStream(stream Stream) *file {
	f := &file{name: stream.Name, named: true}
	r.read(f, stream.Reader)
	return f
}

func (r Request) read(f *file, reader io.Reader) {
	buffer := int64(source.SniffBytes)
	if f.size > 0 {
		buffer = min(buffer, f.size+1)
	}
	content := bufio.NewReaderSize(reader, int(buffer))
	head, err := content.Peek(int(buffer))
	if err != nil && !errors.Is(err, io.EOF) {
		f.unreadable(err)
		return
	}
	start := string(head)
	// A module may have an empty file, since Terraform reads its files together.
	if f.named && err != nil && strings.TrimSpace(source.Decode(start)) == "" && !isTerraformFile(f.name) {
		f.err = fmt.Errorf("%s is %w, so the step that writes it has probably failed", f.name, ErrEmpty)
		return
	}
	if r.readState(f, start, content) {
		return
	}
	raw, tooLarge := start, f.size > source.MaxManifestBytes
	if err == nil && !tooLarge {
		raw, err = tree.ReadStream(content, f.size, source.MaxManifestBytes, source.SniffBytes)
		if tooLarge = errors.Is(err, tree.ErrTooLarge); err != nil && !tooLarge {
			f.unreadable(err)
			return
		}
	}
	if f.text = source.Decode(raw); tooLarge {
		f.refuseOversized()
		return
	}
	if f.size > 0 && helmfile.Is(f.name, f.text) {
		f.isHelmfile = true
		return
	}
	if isTemplateName(f.name) {
		f.manifest = manifest.ReadTemplate(f.name, f.text)
		f.skip = finding.Skip{File: f.name, Reason: f.manifest.Skipped}
		return
	}
	documents := parse.Documents(f.name, f.text)
	if r.readStateDocuments(f, documents) || readKubeconfig(f, documents) {
		return
	}
	if !f.named && !isManifestName(f.name) {
		return
	}
	for _, document := range documents {
		f.testInputs = append(f.testInputs, standing.TestInputs(f.name, document.Root)...)
	}
	r.takeManifest(f, manifest.Read(documents, f.named))
}

func (f *file) holdsManifests() bool { return len(f.manifest.Objects)+len(f.manifest.Faults) > 0 }

func (r Request) takeManifest(f *file, content manifest.Content) {
	f.manifest = content
	f.skip = finding.Skip{File: f.name, Reason: f.manifest.Skipped}
	markDirectives(f)
	for _, o := range f.manifest.Objects {
		o.SetNamespace(r.Settings.DefaultNamespace(), r.Settings.Namespace == "")
	}
}

func (f *file) refuseOversized() {
	if !f.named && !manifest.LooksLikeObject(f.text) {
		f.skip = finding.Skip{File: f.name, Reason: manifest.NotManifest}
		return
	}
	f.manifest.Faults = []finding.Finding{{
		Rule: finding.InputLimit, Severity: finding.Error, At: source.Start(f.name),
		Message: "this file is larger than " + source.Size(source.MaxManifestBytes) + ", so it was not checked",
		Help:    "Split it into several files.",
	}}
}

func (f *file) unreadable(err error) {
	if f.named {
		f.err = fmt.Errorf("cannot read %q: %w", f.name, discover.Cause(err))
		return
	}
	f.skip = discover.Unreadable(f.name, err)
}

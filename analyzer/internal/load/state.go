package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/pulumi"
	"github.com/klint-dev/klint/analyzer/internal/load/terraform"
	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// isStateName picks the files that a walk opens as state or Terraform source, beside .yaml, .yml and .json.
func isStateName(name string) bool {
	base := strings.ToLower(path.Base(name))
	mayBePlan := strings.Contains(base, "plan") &&
		slices.Contains([]string{"", ".tfplan", ".plan", ".out", ".bin", ".binary", ".zip"}, path.Ext(base))
	return isTerraformFile(name) || mayBePlan || isStateBackup(base) ||
		strings.HasSuffix(base, ".tfstate") || strings.HasSuffix(base, ".json.gz") || strings.HasSuffix(base, ".json.zst")
}

func isStateBackup(name string) bool {
	return strings.Contains(path.Base(name), ".tfstate.") && strings.HasSuffix(name, ".backup")
}

// isPulumiPast finds what a file backend keeps beside its stacks, unless the user pointed into it.
func (r Request) isPulumiPast(name string) bool {
	for _, folder := range []string{"history", "backups", "locks", "meta.yaml"} {
		if mark := "/.pulumi/" + folder + "/"; strings.Contains("/"+name+"/", mark) {
			return !slices.ContainsFunc(
				r.Paths,
				func(named string) bool { return tree.Within(name, named) && strings.Contains("/"+named+"/", mark) },
			)
		}
	}
	return false
}

// readState takes a file that its name or its first bytes show to be state, and sets its units,
// skip or err. The content is raw and starts with head. It must stay unread if the file is not taken.
func (r Request) readState(f *file, head string, content io.Reader) bool {
	switch {
	case isTerraformFile(f.name):
		// combineState reads a module's files together.
	case r.isPulumiPast(f.name), !f.named && isStateBackup(f.name):
		f.skip = finding.Skip{File: f.name, Reason: "an earlier state, or its backend's own file"}
	case isBinaryPlan(head):
		f.refuse(terraform.ErrBinaryPlan, false)
	case decompressorFor(head) != nil:
		f.readCompressed(decompressorFor(head), content)
	default:
		return f.readPlainState(head, content)
	}
	return true
}

func (f *file) readPlainState(head string, content io.Reader) bool {
	head = source.Decode(head)
	tool := sniffTool(head)
	if tool == noTool && strings.HasSuffix(f.name, ".tfstate") && strings.HasPrefix(strings.TrimSpace(head), "{") {
		tool = terraformTool
	}
	if _, rest, found := strings.Cut(head, "\n{"); tool == noTool && f.named && found {
		// A wrapper or a warning has printed something first. That is reported, and the state is still checked.
		tool = sniffTool("{" + rest)
	}
	switch {
	case tool == noTool:
		return false
	case tool == pulumiEvents:
		f.skip = finding.Skip{File: f.name, Reason: "Pulumi's event log; check the output of `pulumi preview --json` or `pulumi stack export`"}
	case tool == terraformEvents:
		f.skip = finding.Skip{
			File:   f.name,
			Reason: "the log of a Terraform command; run `terraform plan -out tfplan`, and check the output of `terraform show -json tfplan`",
		}
	case f.size > source.MaxStateBytes:
		f.refuseLargeState()
	default:
		raw, err := tree.ReadStream(content, f.size, source.MaxStateBytes, 0)
		f.parseState(tool, raw, err)
	}
	return true
}

func (f *file) parseState(tool stateTool, raw string, err error) {
	switch {
	case errors.Is(err, tree.ErrTooLarge):
		f.refuseLargeState()
		return
	case err != nil:
		f.unreadable(err)
		return
	}
	f.text = source.Decode(raw)
	documents := parse.JSON(f.name, f.text)
	f.readDocuments(documents)
	if broken := slices.IndexFunc(documents, func(document parse.Document) bool { return document.Root == nil }); broken >= 0 {
		fault := documents[broken].Faults[len(documents[broken].Faults)-1]
		if fault.Rule == finding.SyntaxError {
			fault.Help = tool.rewrite()
		}
		f.addFault(tool, fault)
	}
	if len(f.units) == 0 && f.err == nil && f.skip.Reason == "" {
		f.skip = finding.Skip{File: f.name, Reason: "no state, plan or preview"}
	}
}

// readStateDocuments takes state whose marks lie too far in for readState to see.
func (r Request) readStateDocuments(f *file, documents []parse.Document) bool {
	return len(documents) == 1 && strings.HasPrefix(documents[0].Text, "{") && f.readDocuments(documents)
}

func (f *file) readDocuments(documents []parse.Document) (taken bool) {
	for _, document := range documents {
		var read func() (*object.Unit, error)
		switch root := document.Root; {
		case root.Get("apiVersion") != nil:
			continue
		case pulumi.Recognises(root):
			read = func() (*object.Unit, error) { return pulumi.Read(f.name, root) }
		case terraform.Recognises(root):
			read = func() (*object.Unit, error) { return terraform.Read(f.name, root) }
		default:
			continue
		}
		taken, document.Origin.Privacy = true, source.Private
		unit, err := read()
		switch {
		case errors.Is(err, terraform.ErrOldState):
			f.skip = finding.Skip{File: f.name, Reason: err.Error(), Loud: true}
		case err != nil:
			f.refuse(err, !errors.Is(err, terraform.ErrBackend))
		default:
			unit.Faults = append(unit.Faults, document.Faults...)
			f.units = append(f.units, unit)
		}
	}
	return taken
}

// refuse ends the run if the user named the file. In a walk, a loud reason is also told on standard error.
func (f *file) refuse(reason error, loud bool) {
	if f.named {
		f.err = fmt.Errorf("cannot check %s: %w", f.name, reason)
		return
	}
	f.skip = finding.Skip{File: f.name, Reason: reason.Error(), Loud: loud}
}

func (f *file) refuseLargeState() {
	f.addFault(pulumiTool, finding.Finding{
		Rule: finding.InputLimit, Severity: finding.Error, At: source.Start(f.name),
		Message: "this state is larger than " + source.Size(source.MaxStateBytes) + ", so it was not checked",
		Help:    "Split it into several stacks or states, or check a preview or a plan of the change.",
	})
}

// addFault makes the unit of a state that cannot be read.
func (f *file) addFault(tool stateTool, fault finding.Finding) {
	format := object.PulumiState
	if tool == terraformTool {
		format = object.TerraformState
	}
	f.units = append(
		f.units,
		&object.Unit{Name: f.name, Dir: path.Dir(f.name), Format: format, Files: []string{f.name}, Faults: []finding.Finding{fault}},
	)
}

// combineState joins the views that one folder has of the same resources, and returns the units of the
// Terraform files. names are all opened files.
func (c *catalog) combineState(ctx context.Context, names []string, units []*object.Unit) ([]*object.Unit, error) {
	request := c.request
	named, err := c.namedVariableFiles()
	if err != nil {
		return nil, err
	}
	folders := terraform.Folders{Tree: request.Tree, Module: c.module, Files: c.Files, Named: named, Wanted: request.Covers}
	for _, name := range names {
		if language.IsSource(name) {
			folders.Dirs = append(folders.Dirs, path.Dir(name))
		}
	}
	slices.Sort(folders.Dirs)
	folders.Dirs = slices.Compact(folders.Dirs)
	for _, unit := range units {
		if unit.Format.IsTerraform() && !slices.ContainsFunc(request.Streams, func(stream Stream) bool { return stream.Name == unit.Name }) {
			folders.Views = append(folders.Views, unit)
		}
	}
	return terraform.Combine(ctx, folders)
}

// terraformTemplates lists the Terraform files that another tool must fill in first. names are all opened files.
func (c *catalog) terraformTemplates(names []string) (skipped []finding.Skip) {
	for _, name := range names {
		if !language.IsSource(name) {
			continue
		}
		if module := c.module(path.Dir(name)); module != nil && slices.Contains(module.Templates, name) {
			skipped = append(skipped, finding.Skip{File: name, Reason: "template of another tool"})
		}
	}
	return skipped
}

// refuseOnlyEncrypted keeps a run that could check nothing from passing.
func (in *Input) refuseOnlyEncrypted(request Request) (refusal error) {
	for _, unit := range in.Units {
		if !unit.Reads(request.Covers) {
			continue
		}
		if len(unit.Faults) == 0 || unit.Faults[0].Rule != finding.StateEncrypted {
			return nil
		}
		refusal = fmt.Errorf("%s: %s. %s", unit.Name, unit.Faults[0].Message, unit.Faults[0].Help)
	}
	return refusal
}

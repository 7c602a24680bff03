// Package terraform reads what Terraform and OpenTofu write, states and plans, and their configuration.
package terraform

import (
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const (
	stateVersion = 4
	// showVersion is the major format_version of `show -json`.
	showVersion = 1
)

// Why a recognised file cannot be checked. Each says what to do instead.
var (
	ErrBinaryPlan = errors.New("this is a binary plan: run `terraform show -json FILE > plan.json` and check that")
	ErrBackend    = errors.New("this file holds a backend's settings and no resources: run `terraform state pull | klint check -`")
	ErrOldState   = errors.New("this state is from before Terraform 0.12: upgrade it, then run `terraform state pull | klint check -`")
)

// Recognises reports whether a document is one that Read takes.
func Recognises(root *value.Node) bool { return isEncrypted(root) || isRawState(root) || isShown(root) }

func isEncrypted(root *value.Node) bool {
	return root.Get("encrypted_data").Text() != "" && root.Get("encryption_version").Text() != ""
}

func isRawState(root *value.Node) bool {
	return root.Get("version").Kind() == value.Int && (root.Get("lineage") != nil || root.Get("serial") != nil) &&
		(root.Get("resources") != nil || root.Get("terraform_version") != nil || root.Get("modules") != nil || root.Get("backend") != nil)
}

func isShown(root *value.Node) bool {
	return root.Get("format_version").Kind() == value.String &&
		(root.Len() == 1 || root.Get("values", "root_module").Kind() == value.Map || isPlan(root) || root.Get("terraform_version") != nil)
}

func isPlan(root *value.Node) bool {
	return root.Get("planned_values") != nil || root.Get("resource_changes") != nil
}

// Read makes the unit of a document that Recognises takes, and changes the document as it goes.
// An error says why the file cannot be checked, and what to do instead.
func Read(file string, root *value.Node) (*object.Unit, error) {
	w := newWorld(file, path.Dir(file), object.TerraformState)
	w.unit.Files = []string{file}
	version, _ := root.Get("version").Int()
	major, _, _ := strings.Cut(root.Get("format_version").Str(), ".")
	shownVersion, _ := strconv.Atoi(major)
	switch raw := isRawState(root); {
	case isEncrypted(root):
		w.unit.Faults = []finding.Finding{encryptedFault(root)}
	case raw && version > stateVersion:
		return nil, fmt.Errorf(
			"this state has format version %d, and klint reads %d: upgrade klint, or run `terraform show -json | klint check -`",
			version, stateVersion,
		)
	case raw && version < stateVersion && root.Get("backend") != nil:
		return nil, ErrBackend
	case raw && version < stateVersion:
		return nil, ErrOldState
	case raw:
		if resources := root.Get("resources"); resources.IsSet() && resources.Kind() != value.List {
			return nil, errors.New(`the "resources" of this state are not a list: write it again with ` + "`terraform state pull`")
		}
		w.readState(root)
	case shownVersion > showVersion:
		return nil, fmt.Errorf(
			"this output of `show -json` has format version %d, and klint reads %d: upgrade klint, or run `terraform state pull | klint check -`",
			shownVersion, showVersion,
		)
	case isPlan(root):
		w.unit.Format = object.TerraformPlan
		w.readPlan(root)
	default:
		w.readShownState(root)
	}
	return w.unit, nil
}

func encryptedFault(root *value.Node) finding.Finding {
	fault := finding.Finding{
		Rule: finding.StateEncrypted, Severity: finding.Note, At: root.Get("encrypted_data").KeySpan(),
		Message: "this state is encrypted as a whole, so it was not checked",
		Help:    "Run `tofu state pull | klint check -`, which decrypts it.",
	}
	if root.Get("lineage") == nil {
		fault.Message = "this plan is encrypted as a whole, so it was not checked"
		fault.Help = "Run `tofu show -json FILE | klint check -`, which decrypts it."
	}
	return fault
}

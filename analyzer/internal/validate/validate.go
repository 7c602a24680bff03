// Package validate gives the API server's verdict on an object, by running the server's own code.
// It is the only importer of k8s.io/kubernetes.
package validate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/klint-dev/klint/analyzer/internal/catalogue"
	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

// The ids of the rules that this package reports.
const (
	InvalidField = "invalid-field"
	UnknownField = "unknown-field"
	UnknownKind  = "unknown-kind"
	RemovedAPI   = "removed-api"
	MissingCRD   = "missing-crd"

	ServerWarning   = "server-warning"
	PodSecurity     = "pod-security"
	AdmissionDenied = "admission-denied"
)

// Validator judges objects for one Kubernetes version. Any number may work at once.
type Validator struct {
	version kinds.Version
	world   *world.World
	crds    world.Index[*library]
	// catalogues describe the kinds that have no CRD, and standIns holds what is compiled for those.
	catalogues *catalogue.Set
	standIns   *lazy.Map[standInKey, standIn]
	// soundCRDs tells which have no fault. Many releases of a chart share theirs, and each takes long to validate.
	soundCRDs *lazy.Map[sharedCRD, bool]
	// admission is nil where objects are only validated.
	admission *admission
	*authorities
}

// New takes CRDs from the world, and those that the user gave.
func New(settings *config.Settings, all *world.World, givenCRDs []*object.Object, catalogues *catalogue.Set) (*Validator, error) {
	version, err := kinds.ParseVersion(settings.KubernetesVersion)
	if err != nil {
		return nil, fmt.Errorf("--kubernetes-version: %w", err)
	}
	crds := world.NewIndex(all, func(units []*object.Unit) *library { return newLibrary(givenCRDs, units) })
	return &Validator{
		version: version, world: all, crds: crds, catalogues: catalogues,
		standIns: &lazy.Map[standInKey, standIn]{}, soundCRDs: &lazy.Map[sharedCRD, bool]{}, authorities: &authorities{},
	}, nil
}

// For returns a validator with the same CRDs for another version.
func (v *Validator) For(version kinds.Version) *Validator {
	other := *v
	other.version = version
	return &other
}

// crdsOf opens the CRDs of an API group for the judging of an object.
func (v *Validator) crdsOf(group string, o *object.Object) *library {
	return v.crds.Read(v.world.View(o.Unit), world.CRDs(group))
}

// kindOf returns false for an object that lacks its kind, or whose kind is yet to be filled in.
func kindOf(o *object.Object) (kind schema.GroupVersionKind, judged bool) {
	apiVersion, name := o.Get("apiVersion"), o.Get("kind")
	if apiVersion.Str() == "" || name.Str() == "" || isOpen(apiVersion) || isOpen(name) {
		return kind, false
	}
	return schema.FromAPIVersionAndKind(apiVersion.Str(), name.Str()), true
}

// Verdict is what the API server would say of a unit.
type Verdict struct {
	Findings []finding.Finding
	// Denials are the findings of admission, which depend on other objects too.
	Denials []finding.Finding
	// WithoutSchema holds the indexes of the objects whose fields could not be checked.
	WithoutSchema []int
}

// Check judges the objects of one unit. It returns nothing once ctx is done.
func (v *Validator) Check(ctx context.Context, unit *object.Unit) Verdict {
	return v.CheckObjects(ctx, unit.Objects)
}

// CheckObjects is Check for some of a unit's objects.
func (v *Validator) CheckObjects(ctx context.Context, objects []*object.Object) (verdict Verdict) {
	results, err := parallel.Map(ctx, objects, func(o *object.Object) result { return v.examine(ctx, o) })
	if err != nil {
		return verdict
	}
	for i, judged := range results {
		verdict.Findings = append(verdict.Findings, judged.findings...)
		if judged.withoutSchema {
			verdict.WithoutSchema = append(verdict.WithoutSchema, i)
		}
	}
	verdict.Findings = finding.FirstOfEach(verdict.Findings, map[string]bool{})
	verdict.Denials = v.admission.findings(results)
	return verdict
}

func isOwn(o *object.Object) bool {
	return o.Role <= object.Fragment || o.Role == object.External && o.Resource != nil && o.Resource.Conditional
}

// examine gives the mildest verdict of the nearest CRDs: a repository may hold one for each release or channel.
func (v *Validator) examine(ctx context.Context, o *object.Object) result {
	if !isOwn(o) {
		return result{}
	}
	kind, known := kindOf(o)
	if !known {
		ov := &objectValidator{object: o}
		ov.checkIdentity()
		return result{findings: ov.findings, withoutSchema: true}
	}
	by := func(crd *definition) result {
		ov := &objectValidator{object: o, version: v.version, admission: v.admission}
		if crd != nil {
			ov.plural = crd.crd.Get("spec", "names", "plural").Str()
		}
		ov.contain(func() error { return v.judge(ctx, ov, kind, crd) })
		if crd != nil && len(ov.findings) > 0 && crd.isParkedElsewhere(o) {
			for i := range ov.findings {
				ov.findings[i].Severity = finding.Note
				ov.findings[i].Help += " The CRD is not applied from where it lies, so it may be of another release."
			}
		}
		return ov.result
	}
	if o.GroupKind == kinds.CRD && (v.admission == nil || len(v.admission.bindings()) == 0) {
		return v.unlessSound(o, func() result { return by(nil) })
	}
	if _, isBuiltIn := builtIn().apis[kind]; isBuiltIn {
		return by(nil)
	}
	crds := v.crdsOf(kind.Group, o).find(kind.GroupKind(), o.Unit.FirstGuess())
	if len(crds) == 0 {
		return by(nil)
	}
	mildest := by(crds[0])
	for _, crd := range crds[1:] {
		if len(mildest.findings) == 0 {
			break
		}
		// A CRD that lacks the version says less, but is no better a fit.
		if served, _ := crd.served(); slices.Contains(served, kind.Version) {
			if other := by(crd); len(other.findings) < len(mildest.findings) || mildest.findings[0].Rule == UnknownKind {
				mildest = other
			}
		}
	}
	return mildest
}

// sharedCRD is all that the server's verdict on a CRD depends on, where no admission policy sees it.
type sharedCRD struct {
	root    *value.Node
	role    object.Role
	version kinds.Version
}

// unlessSound judges a CRD, unless another unit has the same one and nothing was found there.
func (v *Validator) unlessSound(crd *object.Object, judge func() result) result {
	judged := sync.OnceValue(judge)
	isSound := v.soundCRDs.Get(sharedCRD{crd.Root, crd.Role, v.version}, func() bool {
		return len(judged().findings) == 0 && !judged().withoutSchema
	})
	if isSound {
		return result{}
	}
	return judged()
}

// contain keeps a failure inside Kubernetes' code to the object that caused it.
func (ov *objectValidator) contain(judge func() error) {
	failed := func(cause any) {
		ov.report(InvalidField, rule.Fault{
			Severity: finding.Warning,
			At:       ov.object.Get("kind"),
			Message: fmt.Sprintf(
				"%s could not be validated, as Kubernetes' code failed on it: %s",
				ov.object, source.Clip(fmt.Sprint(cause), longestDetail),
			),
			Help: "The API server may fail in the same way: try `kubectl apply --dry-run=server`.",
		})
	}
	defer func() {
		if cause := recover(); cause != nil {
			failed(cause)
		}
	}()
	if err := judge(); err != nil {
		failed(err)
	}
	ov.reportUnknownFields()
}

func (v *Validator) judge(ctx context.Context, ov *objectValidator, kind schema.GroupVersionKind, crd *definition) error {
	if api, isBuiltIn := builtIn().apis[kind]; isBuiltIn {
		if !ov.checkServed(api) {
			return nil
		}
		return asServer(v.version, kind.Group, func() { ov.judgeBuiltIn(ctx, kind) })
	}
	switch {
	case inTypedState(ov.object):
	case crd != nil:
		return v.judgeBy(ctx, ov, kind, crd)
	case mayBeCustom(kind):
		return asServer(v.version, kinds.CRD.Group, func() { v.withoutCRD(ctx, ov, kind) })
	default:
		ov.noSuchAPI(kind)
	}
	return nil
}

func (v *Validator) judgeBy(ctx context.Context, ov *objectValidator, kind schema.GroupVersionKind, d *definition) error {
	if served, known := d.served(); known && !slices.Contains(served, kind.Version) {
		apiVersion := ov.object.Get("apiVersion")
		ov.report(UnknownKind, rule.Fault{
			At: apiVersion, Message: fmt.Sprintf("%s uses %s, which its CRD does not serve", ov.object, apiVersion),
			Help: ov.noSuchVersion(d, served), Related: []source.Related{d.crd.Related()},
		})
		return nil
	}
	return asServer(v.version, kinds.CRD.Group, func() {
		if crd, err := d.compile(kind, v.version); err == nil {
			ov.judgeCustom(ctx, kind, crd)
		} else {
			ov.noteUnjudged(kind, rule.Fault{
				Message: "its CRD " + err.Error(),
				Help:    "Correct the CRD, or pass a complete one with --crds.",
				Related: []source.Related{d.crd.Related()},
			})
		}
	})
}

func (v *Validator) withoutCRD(ctx context.Context, ov *objectValidator, kind schema.GroupVersionKind) {
	why := rule.Fault{
		Message: "no CRD for it is at hand",
		Help:    "Run `klint fetch`, add the CRD to the input, or pass its file or folder with --crds.",
	}
	if v.catalogues.Find(kind) != nil {
		unusable := v.judgeWithoutCRD(ctx, ov, kind, byCatalogue)
		if unusable == nil {
			return
		}
		why.Message = "its schema in the catalogue cannot be used: " + unusable.Error()
		why.Help = "Correct the catalogue, or pass the CRD with --crds."
	}
	// A group's CRDs are often installed apart, so only a near miss proves that the kind is wrong.
	siblings := v.crdsOf(kind.Group, ov.object).byGroup[kind.Group]
	if at := slices.IndexFunc(siblings, func(sibling string) bool { return nearmiss.Typo(kind.Kind, sibling) }); at >= 0 {
		written := ov.object.Get("kind")
		ov.report(UnknownKind, rule.Fault{
			At: written, Message: fmt.Sprintf("there is no kind %q in apiVersion %q", written, ov.object.Get("apiVersion")),
			Help: fmt.Sprintf("Did you mean %q?", siblings[at]), Fix: correction(kind.Kind, siblings),
		})
		return
	}
	ov.noteUnjudged(kind, why)
	// The schema that allows everything always compiles.
	_ = v.judgeWithoutCRD(ctx, ov, kind, byMetadata)
}

func (ov *objectValidator) noteUnjudged(kind schema.GroupVersionKind, why rule.Fault) {
	why.Severity, why.At = finding.Note, ov.object.Get("kind")
	why.Message = fmt.Sprintf("the kind %s of %s is not validated, as %s", why.At, ov.object.Get("apiVersion"), why.Message)
	ov.report(MissingCRD, why)
	ov.findings[len(ov.findings)-1].Once = MissingCRD + " " + kind.GroupKind().String()
	ov.withoutSchema = true
}

// isTyped is for a Terraform resource such as kubernetes_service_v1, whose manifest is klint's own rendering.
func isTyped(o *object.Object) bool {
	return o.Resource != nil && strings.HasPrefix(o.Resource.Type, "kubernetes_") && o.Resource.Type != "kubernetes_manifest"
}

// inTypedState is for a typed resource that the server has accepted, where a fault would be one of that rendering.
func inTypedState(o *object.Object) bool { return o.Unit.Format == object.TerraformState && isTyped(o) }

package run

import (
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/catalogue"
	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

func cataloguesOf(request load.Request) *catalogue.Set {
	settings := request.Settings
	return &catalogue.Set{
		Locations: settings.Catalogues, Files: settings.Files,
		Fetched: request.Host.Fetched, KubernetesVersion: settings.KubernetesVersion,
	}
}

// WantedSchemas lists the files of remote catalogues that may describe the kinds which have no CRD.
// A chart may bring a CRD, so the list is shortest once all other sources are fetched.
func (m *Model) WantedSchemas() (wanted []remote.Source) {
	objects := slices.Clone(m.GivenCRDs)
	for _, unit := range m.Units {
		objects = append(objects, unit.Objects...)
	}
	defined := map[kinds.GroupKind]bool{}
	for _, o := range objects {
		if kind, usable := o.Defines(); usable {
			defined[kind] = true
		}
	}
	for _, kind := range validate.CustomKinds(objects) {
		if defined[kinds.GroupKind(kind.GroupKind())] {
			continue
		}
		for _, file := range m.catalogues.Wanted(kind) {
			if !slices.Contains(wanted, file) {
				wanted = append(wanted, file)
			}
		}
	}
	return wanted
}

// schemasDigest stands for what the catalogues say of a unit's kinds.
func (m *Model) schemasDigest(unit *object.Unit) digest.Sum {
	var sums []digest.Sum
	for _, kind := range validate.CustomKinds(unit.Objects) {
		sums = append(sums, m.schemaDigest(kind))
	}
	return digest.Join(sums...)
}

func (m *Model) schemaDigest(kind catalogue.Kind) digest.Sum {
	return m.schemaDigests.Get(kind, func() digest.Sum {
		if schema := m.catalogues.Find(kind); schema != nil {
			return digest.Of([]string{schema.Text, fmt.Sprint(schema.Err)})
		}
		return digest.Sum{}
	})
}

// raiseUnproven makes a warning of each note from a catalogue's schema that the change has written.
// What has long been on a main branch works, and what was just typed may be a slip.
func (r *Rules) raiseUnproven(judged verdict, edits *tree.Change) {
	for i, found := range judged.findings {
		if found.Unproven && found.Severity == finding.Note && !judged.old[i] && slices.Contains(edits.Files, found.At.File()) {
			found.Severity = finding.Warning
			judged.findings[i].Severity, _ = r.severityOf(found)
		}
	}
}

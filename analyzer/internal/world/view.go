package world

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// View is one unit with what its judging has read of the others.
type View struct {
	Unit *object.Unit
	// Digest stands for the whole unit.
	Digest func() digest.Sum

	world *World
	mutex sync.Mutex
	reads map[Topic]bool
}

func newView(w *World, unit *object.Unit) *View {
	return &View{
		Unit: unit, world: w, reads: map[Topic]bool{},
		Digest: sync.OnceValue(func() digest.Sum { return w.digestOf(unit) }),
	}
}

// AllUnits lists the units, this one included. Any change to any of them then has this one judged again,
// so it is for rules that few units need.
func (v *View) AllUnits() []*object.Unit {
	v.record(everything)
	return v.world.units
}

func (v *View) record(topics ...Topic) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	for _, topic := range topics {
		v.reads[topic] = true
	}
}

// Reads lists the topics that were asked about, sorted.
func (v *View) Reads() []Topic {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return slices.Sorted(maps.Keys(v.reads))
}

func (w *World) digestOf(unit *object.Unit) digest.Sum {
	h := digest.New()
	h.Instead = func(pointer reflect.Value) bool {
		switch pointer.Type() {
		case reflect.TypeFor[*value.Node]():
			root := (*value.Node)(pointer.UnsafePointer())
			sum := w.trees.Get(root, root.Digest)
			h.Text(string(sum[:]))
		case reflect.TypeFor[*object.Unit]():
			h.Text((*object.Unit)(pointer.UnsafePointer()).Name)
		default:
			return false
		}
		return true
	}
	h.Value(reflect.ValueOf(unit).Elem())
	return h.Sum()
}

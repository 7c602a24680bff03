package lazy

import "sync"

// Map computes the value for each key once. The zero Map is ready for concurrent use.
type Map[Key comparable, Value any] struct{ cells sync.Map }

type cell[Value any] struct {
	once  sync.Once
	value Value
}

// Get calls compute unless another call has, or is doing so.
func (m *Map[Key, Value]) Get(key Key, compute func() Value) Value {
	found, known := m.cells.Load(key)
	if !known {
		found, _ = m.cells.LoadOrStore(key, new(cell[Value]))
	}
	c := found.(*cell[Value])
	c.once.Do(func() { c.value = compute() })
	return c.value
}

// Inherit takes over the values of another Map that still hold. Neither may be in use meanwhile.
func (m *Map[Key, Value]) Inherit(other *Map[Key, Value], holds func(Key, Value) bool) {
	other.cells.Range(func(key, found any) bool {
		if holds(key.(Key), found.(*cell[Value]).value) {
			m.cells.Store(key, found)
		}
		return true
	})
}

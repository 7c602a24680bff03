package build

import "sync"

// Memo computes the value for each key once. The zero Memo is ready for concurrent use.
type Memo[Value any] struct{ cells sync.Map }

type cell[Value any] struct {
	once  sync.Once
	value Value
}

// Get calls compute unless another call has, or is doing so.
func (m *Memo[Value]) Get(key string, compute func() Value) Value {
	found, known := m.cells.Load(key)
	if !known {
		found, _ = m.cells.LoadOrStore(key, new(cell[Value]))
	}
	c := found.(*cell[Value])
	c.once.Do(func() { c.value = compute() })
	return c.value
}

// Inherit takes over the values of another Memo that still hold. Neither may be in use meanwhile.
func (m *Memo[Value]) Inherit(other *Memo[Value], holds func(key string, value Value) bool) {
	other.cells.Range(func(key, found any) bool {
		if holds(key.(string), found.(*cell[Value]).value) {
			m.cells.Store(key, found)
		}
		return true
	})
}

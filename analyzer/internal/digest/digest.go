// Package digest reduces a value to a hash of all its content, for use as the key of a cached result.
// It goes by reflection, so that a field which is added later cannot be forgotten.
package digest

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"reflect"
	"slices"
	"strings"
	"unsafe"
)

// Sum is a digest.
type Sum = [sha256.Size]byte

// Hasher digests values one after another. The zero Hasher is not usable: call New.
type Hasher struct {
	hash   hash.Hash
	buffer []byte
	// seen numbers the pointers that were followed, which ends a cycle.
	seen map[unsafe.Pointer]int
	// Instead may write something shorter for a pointer, and then reports true.
	Instead func(pointer reflect.Value) bool
}

// New returns a Hasher that has digested nothing.
func New() *Hasher { return &Hasher{hash: sha256.New(), seen: map[unsafe.Pointer]int{}} }

// Of digests one value.
func Of[T any](content T) Sum {
	h := New()
	h.Value(reflect.ValueOf(content))
	return h.Sum()
}

// Sum returns the digest of all that was written.
func (h *Hasher) Sum() Sum {
	h.flush()
	return Sum(h.hash.Sum(nil))
}

func (h *Hasher) flush() {
	_, _ = h.hash.Write(h.buffer)
	h.buffer = h.buffer[:0]
}

// Number writes a number.
func (h *Hasher) Number(number int64) { h.buffer = binary.AppendVarint(h.buffer, number) }

// Text writes a string with its length, so that the borders between strings count.
func (h *Hasher) Text(text string) {
	const flushAt = 16 << 10
	h.Number(int64(len(text)))
	h.buffer = append(h.buffer, text...)
	if len(h.buffer) >= flushAt {
		h.flush()
	}
}

// Value writes all that a value holds or points to, but for functions.
func (h *Hasher) Value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		h.Number(v.Int())
	case v.CanUint():
		h.Number(int64(v.Uint()))
	case kind == reflect.Bool && v.Bool():
		h.Number(1)
	case kind == reflect.Bool, kind == reflect.Func:
		h.Number(0)
	case kind == reflect.String:
		h.Text(v.String())
	case kind == reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields also describes each field, which this hot loop does not need.
			h.Value(v.Field(i))
		}
	case kind == reflect.Slice || kind == reflect.Array:
		h.Number(int64(v.Len()))
		for i := range v.Len() {
			h.Value(v.Index(i))
		}
	case kind == reflect.Map:
		h.mapping(v)
	case kind == reflect.Pointer:
		h.pointer(v)
	case kind == reflect.Interface && !v.IsNil():
		h.Text(v.Elem().Type().String())
		h.Value(v.Elem())
	default:
		h.Text(fmt.Sprint(v))
	}
}

func (h *Hasher) mapping(v reflect.Value) {
	type entry struct {
		order string
		key   reflect.Value
	}
	entries := make([]entry, 0, v.Len())
	for _, key := range v.MapKeys() {
		entries = append(entries, entry{fmt.Sprint(key), key})
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.order, b.order) })
	h.Number(int64(len(entries)))
	for _, e := range entries {
		h.Value(e.key)
		h.Value(v.MapIndex(e.key))
	}
}

// The marks that say what follows for a pointer. A greater number stands for a pointer that was followed before.
const (
	nilPointer = iota
	newPointer
)

func (h *Hasher) pointer(v reflect.Value) {
	if v.IsNil() {
		h.Number(nilPointer)
		return
	}
	if number, followed := h.seen[v.UnsafePointer()]; followed {
		h.Number(int64(newPointer + number))
		return
	}
	h.Number(newPointer)
	if h.Instead == nil || !h.Instead(v) {
		h.seen[v.UnsafePointer()] = len(h.seen) + 1
		h.Value(v.Elem())
	}
}

// Join digests a list of digests.
func Join(sums ...Sum) Sum {
	joined := make([]byte, 0, len(sums)*len(Sum{}))
	for _, sum := range sums {
		joined = append(joined, sum[:]...)
	}
	return sha256.Sum256(joined)
}

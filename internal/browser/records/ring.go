// Package records keeps what a tab logged and requested, within bounds, and puts it into words. It does no I/O.
package records

// Kept is how many records of each kind a tab keeps. The oldest are dropped.
const Kept = 1000

// push appends to a bounded list.
func push[T any](list []T, item T) []T {
	if len(list) == Kept {
		clear(list[:1])
		list = list[1:]
	}
	return append(list, item)
}

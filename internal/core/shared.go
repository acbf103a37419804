package core

// Shared returns the loop's one value of type T, which starts as zero. It is
// where a wrapper keeps what all its handles on one loop share.
//
// If *T has a method LoopClosed, that is called once as the loop is closed, on
// every way out and after all callbacks and tasks. It must not use the loop.
func Shared[T any](l *Loop) *T {
	for _, value := range l.shared {
		if found, ok := value.(*T); ok {
			return found
		}
	}
	value := new(T)
	l.shared = append(l.shared, value)
	return value
}

package plainloop

func (l *loop) RunWithLocal(value string, fn func()) {
	l.runWith(&value, fn)
}

func (l *loop) Local() (value string, ok bool) {
	if l.local == nil {
		return "", false
	}
	return *l.local, true
}

// bind returns a function that runs fn with the value that is current now.
func (l *loop) bind(fn func()) func() {
	captured := l.local
	return func() { l.runWith(captured, fn) }
}

func (l *loop) runWith(value *string, fn func()) {
	outer := l.local
	defer func() { l.local = outer }()
	l.local = value
	fn()
}

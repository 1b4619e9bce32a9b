package check

import "fmt"

// A wording is an error that can be put into the reader's language. `make messages` collects the
// templates of all problems and phrases.
type wording struct {
	template string
	values   []any
}

// A phrase is a value of a problem that is translated too.
type phrase string

// problem takes the values in the order in which the template names them.
func problem(template string, values ...any) error { return &wording{template, values} }

func (m *wording) Error() string { return Language(nil).Explain(m) }

// Explain puts an error into words. Those of a library stay English.
func (l Language) Explain(err error) string {
	m, isOwn := err.(*wording)
	if !isOwn {
		return err.Error()
	}
	given := values{}
	for i, named := range placeholder.FindAllStringSubmatch(m.template, -1) {
		switch value := m.values[i].(type) {
		case error:
			given[named[1]] = l.Explain(value)
		case phrase:
			given[named[1]] = l.say(string(value), nil)
		default:
			given[named[1]] = fmt.Sprint(value)
		}
	}
	return l.say(m.template, given)
}

package schemas

import "strings"

// Path returns an entry's name, after that of its space if it has one.
func (e DirectoryEntry) Path() string {
	if e.SpaceName == "" {
		return e.Name
	}
	return e.SpaceName + " / " + e.Name
}

// IsCalled reports whether text is the whole of the entry's handle, name or path, in any case.
// After an @ only the handle counts, so that no name can pass for someone else's handle.
func (e DirectoryEntry) IsCalled(text string) bool {
	if handle, only := strings.CutPrefix(text, "@"); only || text == "" {
		return handle != "" && strings.EqualFold(handle, e.Handle)
	}
	return strings.EqualFold(text, e.Handle) || strings.EqualFold(text, e.Name) || strings.EqualFold(text, e.Path())
}

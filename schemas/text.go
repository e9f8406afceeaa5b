package schemas

// Text checks a string that came by another protocol against one of the document's schemas, such as "Name".
func (f *Findings) Text(schema, pointer, text string) {
	*f = append(*f, requests.check(named(schema), text, pointer)...)
}

// CheckJSON refuses what [Operation.Decode] would before it looks at a schema: bad syntax, and too much nesting.
func CheckJSON(body []byte, maxDepth int) error { return checkSyntax(body, maxDepth) }

package console

import (
	"net/http"
	"strings"

	"example.com/assent/schemas"
)

// isUnknownPage reports whether a person has opened an address outside the console at which the API has nothing either.
func isUnknownPage(r *http.Request) bool {
	path := r.URL.Path
	return r.Method == http.MethodGet && strings.HasPrefix(r.Header.Get("Accept"), "text/html") &&
		!strings.HasPrefix(path, "/api/") && !strings.HasPrefix(path, "/scim/") && !strings.HasPrefix(path, "/mcp") &&
		schemas.OperationFor(r.Method, path) == nil
}

func notFound(v *pageView) error {
	_ = v.identify() // only for the menu
	return schemas.NewProblem(schemas.CodeNotFound, "There is no page at this address.")
}

package api

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/upload"
)

// body is a request's body, or what is wrong with it. A caller hears of that once they are known and counted.
type body struct {
	upload.Body
	fault error
}

// readBody fails if a body is large and its sender has no valid credential.
func readBody(ctx context.Context, r *Request) (b body, err error) {
	b.Body, err = r.chain.uploads.Read(r.Gin.Request, func() (schemas.ID, error) {
		if r.Op.Public {
			return schemas.ID{}, upload.ErrTooLarge
		}
		err := r.authenticate(ctx)
		return r.Caller.ID, err
	})
	switch code, unread := upload.ProblemCode(err); {
	case err == nil:
		b.fault = checkMediaType(r, b.Bytes)
	case errors.Is(err, upload.ErrTooLarge):
		limit := r.Settings.HTTP.MaxJSONBodyBytes
		if r.Op.Public {
			limit = min(limit, upload.Small)
		}
		b.fault = schemas.NewProblem(code, fmt.Sprintf("a body may have %d bytes", limit))
	case unread:
		b.fault = schemas.NewProblem(code, err.Error())
	default:
		return b, err
	}
	return b, nil
}

func checkMediaType(r *Request, body []byte) error {
	declared := r.Gin.GetHeader("Content-Type")
	if len(body) == 0 || declared == mimeJSON {
		return nil
	}
	switch mediaType, _, _ := mime.ParseMediaType(declared); {
	case mediaType == mimeJSON, r.protocol != nil && mediaType == r.protocol.MediaType:
		return nil
	case strings.HasPrefix(r.Op.Path, "/access/"): // AuthZEN asks for 400.
		return schemas.NewProblem(schemas.CodeMalformedRequest, "the Content-Type must be application/json")
	}
	return schemas.NewProblem(schemas.CodeUnsupportedMediaType, "")
}

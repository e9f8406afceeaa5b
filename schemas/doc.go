// Package schemas is Assent's contract: the OpenAPI document, the JSON Schemas, the types generated
// from them, and the pure checks that a schema cannot express.
package schemas

//go:generate go run github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0 -config codegen/config.yaml openapi.yaml

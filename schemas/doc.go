// Package schemas is Assent's contract: the OpenAPI document, the JSON Schemas, the types generated
// from them, and the pure checks that a schema cannot express.
package schemas

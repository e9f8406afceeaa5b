package: schemas
output: types.gen.go
generate: {models: true}
compatibility: {disable-enum-value-conflict-resolution: true}
output-options:
  skip-prune: true
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [MD, TOTP, OK, IDs]
  prefer-skip-optional-pointer: true
  struct-tags:
    tags: [{name: json, template: '{{.FieldName}}{{if .IsOptional}},omitzero{{end}}'}]
  type-mapping:
    string:
      formats:
        uuid: {type: ID}
        uuid-v7: {type: ID}
        date-time: {type: Time}
  user-templates:
    imports.tmpl: |
      // Code generated from openapi.yaml by oapi-codegen. DO NOT EDIT.

      package schemas

      import "github.com/go-json-experiment/json/jsontext"
    # Only schemas get a Go type: shared parameters, responses and request bodies need none.
    typedef.tmpl: |
      {{range .Types}}{{if and .Schema.Description (not (eq .TypeName "Refusal" "Failure" "Cursor" "Limit" "Wait" "IfMatch" "IfMatchRequired" "IdempotencyKey"))}}
      {{.DocComment}}
      type {{.TypeName}} {{if .IsAlias}}={{end}} {{.Schema.TypeDecl}}
      {{end}}{{end}}
    param-types.tmpl: |
      {{""}}
    request-bodies.tmpl: |
      {{""}}

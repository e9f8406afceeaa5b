package: client
output: operations.gen.go
generate: {client: true}
output-options:
  name-normalizer: ToCamelCaseWithInitialisms
  user-templates:
    imports.tmpl: |
      // Code generated from schemas/openapi.yaml by oapi-codegen. DO NOT EDIT.

      package client

      import (
        "context"

        "example.com/assent/schemas"
      )
    client.tmpl: |
      {{range .}}
      {{- $answer := ""}}
      {{- range .Responses}}{{if hasPrefix .StatusCode "2"}}{{range .Contents}}
        {{- $answer = "[]byte"}}{{if .IsJSON}}{{$answer = print "schemas." .Schema.TypeDecl}}{{end}}
      {{- end}}{{end}}{{end}}
      {{- $body := ""}}
      {{- range .Bodies}}{{if ne .Schema.TypeDecl "RunCancel"}}{{$body = print "schemas." .Schema.TypeDecl}}{{end}}{{end}}
      // {{.OperationId}} calls {{.Method}} {{.Path}}: {{lcFirst .Summary}}.
      func (c *Client) {{.OperationId}}(ctx context.Context
        {{- range .PathParams}}, {{if eq .ParamName "id"}}id{{else}}userID{{end}} schemas.ID{{end}}
        {{- if $body}}, body {{$body}}{{end}}, opts ...Option) ({{if $answer}}answer {{$answer}}, err {{end}}error) {
        {{if $answer}}err ={{else}}return{{end}} c.do(ctx, "{{.Method}}",
          {{- if .PathParams}} fill("{{.Path}}"{{range .PathParams}}, {{if eq .ParamName "id"}}id{{else}}userID{{end}}{{end}})
          {{- else}} "{{.Path}}"{{end}}, {{if $body}}body{{else}}nil{{end}}, {{if $answer}}&answer{{else}}nil{{end}}, opts)
        {{- if $answer}}
        return answer, err
        {{- end}}
      }
      {{end}}
    client-with-responses.tmpl: |
      {{""}}

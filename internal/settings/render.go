package settings

import (
	"fmt"
	"log/slog"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const mask = "xxxxx"

// The first pattern runs to the last @, so that it also covers a password that was not escaped.
var (
	passwordInUserinfo = regexp.MustCompile(`(://[^:]*:).*@`)
	passwordInQuery    = regexp.MustCompile(`(?i)(password=)[^&]*`)
)

// YAML renders the settings as a settings file, with secrets masked.
func (s Settings) YAML() string {
	var out strings.Builder
	opened := map[string]bool{}
	for _, f := range s.fields() {
		names := strings.Split(f.key, ".")
		last := len(names) - 1
		for depth := range last {
			if section := strings.Join(names[:depth+1], "."); !opened[section] {
				opened[section] = true
				fmt.Fprintf(&out, "%*s%s:\n", 2*depth, "", names[depth])
			}
		}
		fmt.Fprintf(&out, "%*s%s: %s\n", 2*last, "", names[last], f.shown())
	}
	return out.String()
}

// shown returns the field's value as YAML.
func (f field) shown() string {
	switch target := f.target.(type) {
	case *string:
		return f.masked(*target)
	case *[]string:
		items := make([]string, len(*target))
		for i, item := range *target {
			items[i] = f.masked(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case *time.Duration:
		return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(target.String())
	case *slog.Level:
		return strings.ToLower(target.String())
	}
	return fmt.Sprint(reflect.ValueOf(f.target).Elem())
}

// masked returns text in quotes, without the secrets that it holds.
func (f field) masked(text string) string {
	switch check := f.tag.Get("check"); {
	case (check == "secret" || f.tag.Get("mask") != "") && text != "":
		text = mask
	case check == "postgres_url" || check == "redis_url" || check == "smtp_url":
		text = passwordInQuery.ReplaceAllString(text, "${1}"+mask)
		text = passwordInUserinfo.ReplaceAllString(text, "${1}"+mask+"@")
	}
	return strconv.Quote(text)
}

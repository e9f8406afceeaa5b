package settings

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// field is one setting of one Settings value.
type field struct {
	key     string
	initial string
	tag     reflect.StructTag
	target  any // points into the Settings
}

// fields lists the settings of s in the order of their declaration.
func (s *Settings) fields() []field {
	return fieldsOf(reflect.ValueOf(s).Elem(), "", "")
}

func fieldsOf(section reflect.Value, prefix, defaults string) []field {
	var all []field
	for declared, value := range section.Fields() {
		var inherited string
		inherited, defaults, _ = strings.Cut(defaults, "/")
		key, initial := prefix+declared.Tag.Get("key"), cmp.Or(inherited, declared.Tag.Get("default"))
		if value.Kind() == reflect.Struct {
			all = append(all, fieldsOf(value, key+".", initial)...)
		} else {
			all = append(all, field{key, initial, declared.Tag, value.Addr().Interface()})
		}
	}
	return all
}

// variable returns the environment variable of a key.
func variable(key string) string {
	return "ASSENT_" + strings.ToUpper(strings.ReplaceAll(key, ".", "_"))
}

// set parses and checks text, and stores it. Its errors never hold the text, which may be a secret.
func (f field) set(text string) (err error) {
	text = strings.TrimSpace(text)
	switch target := f.target.(type) {
	case *string:
		*target = text
		if text == "" && f.initial == "" {
			return nil
		}
		return f.check(text)
	case *[]string:
		*target = nil
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item == "" {
				continue
			}
			*target = append(*target, item)
			if err := f.check(item); err != nil {
				return fmt.Errorf("entry %d %w", len(*target), err)
			}
		}
	case *bool:
		if *target, err = strconv.ParseBool(text); err != nil {
			return errors.New("must be true or false")
		}
	case *int:
		most := math.MaxInt32
		if bound, err := strconv.Atoi(f.tag.Get("max")); err == nil {
			most = bound
		}
		if *target, err = strconv.Atoi(text); err != nil || !f.admits(int64(*target)) || *target > most {
			return fmt.Errorf("must be a positive whole number, at most %d", most)
		}
	case *time.Duration:
		if *target, err = time.ParseDuration(text); err != nil || !f.admits(int64(*target)) {
			return errors.New("must be a positive duration, such as 30s, 5m or 24h")
		}
	case *slog.Level:
		if target.UnmarshalText([]byte(text)) != nil {
			return errors.New("must be debug, info, warn or error")
		}
	default:
		return fmt.Errorf("has the unsupported type %T", target)
	}
	return nil
}

func (f field) admits(n int64) bool {
	return n > 0 || n == 0 && f.tag.Get("zero") == "ok"
}

func (f field) check(text string) error {
	if name := f.tag.Get("check"); name != "" && !checks[name].valid(text) {
		return errors.New("must be " + checks[name].want)
	}
	return nil
}

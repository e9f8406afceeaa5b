package model_test

import (
	"context"
	"testing"

	"example.com/assent/internal/apitest"
)

var ctx = context.Background()

func TestModel(t *testing.T) { apitest.RunSuite(t, "The API against a model") }

package main_test

import (
	"context"
	"testing"

	"example.com/assent/internal/apitest"
	"example.com/assent/internal/binarytest"
)

var ctx = context.Background()

func TestAssent(t *testing.T) {
	binarytest.Build(t)
	apitest.RunSuite(t, "The assent command")
}

package main_test

import (
	"context"
	"testing"

	"example.com/assent/cmd/assent/binarytest"
	"example.com/assent/server/apitest"
)

var ctx = context.Background()

func TestAssent(t *testing.T) {
	binarytest.Build(t)
	apitest.RunSuite(t, "The assent command")
}

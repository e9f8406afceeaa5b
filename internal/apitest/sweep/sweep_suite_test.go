package sweep_test

import (
	"context"
	"testing"

	"example.com/assent/internal/apitest"
)

var ctx = context.Background()

func TestSweep(t *testing.T) { apitest.RunSuite(t, "Every operation") }

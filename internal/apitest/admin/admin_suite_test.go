package admin_test

import (
	"context"
	"testing"

	"example.com/assent/internal/apitest"
)

var ctx = context.Background()

func TestAdmin(t *testing.T) { apitest.RunSuite(t, "Batches, and the audit for auditors") }

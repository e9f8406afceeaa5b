package chain_test

import (
	"context"
	"testing"

	"example.com/assent/internal/apitest"
)

var ctx = context.Background()

func TestChain(t *testing.T) { apitest.RunSuite(t, "Request chain and sign-in") }

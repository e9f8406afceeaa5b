package ops_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"example.com/assent/internal/apitest"
)

var ctx = context.Background()

func TestOps(t *testing.T) {
	SetDefaultEventuallyTimeout(20 * time.Second)
	apitest.RunSuite(t, "Operations")
}

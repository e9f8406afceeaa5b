package circuit_test

import (
	"math"
	"math/big"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine/tools/proof/circuit"
)

func TestCircuit(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Circuit")
}

var _ = Describe("Arithmetic on words", func() {
	It("agrees with math/big at the edges", func() {
		edges := []int64{math.MinInt64, math.MinInt64 + 1, -1 << 32, -86_400_000, -7, -2, -1, 0, 1, 2, 7, 86_400_000, 1 << 31, 1 << 62, math.MaxInt64}
		c := circuit.New()
		for _, a := range edges {
			for _, b := range edges {
				expect := func(want *big.Int) func(circuit.Word, circuit.Bit) {
					return func(got circuit.Word, overflow circuit.Bit) {
						Expect(overflow).To(Equal(circuit.Const(!want.IsInt64())), "%d and %d", a, b)
						if want.IsInt64() {
							Expect(got).To(Equal(circuit.ConstWord(want.Int64(), 64)), "%d and %d", a, b)
						}
					}
				}
				x, y, bigA, bigB := circuit.ConstWord(a, 64), circuit.ConstWord(b, 64), big.NewInt(a), big.NewInt(b)
				Expect(c.Less(x, y)).To(Equal(circuit.Const(a < b)))
				expect(new(big.Int).Add(bigA, bigB))(c.Add(x, y))
				expect(new(big.Int).Sub(bigA, bigB))(c.Sub(x, y))
				expect(new(big.Int).Mul(bigA, bigB))(c.Scale(x, b))
				if b > 0 && b < 1<<62 {
					quotient, remainder := c.Divide(x, b)
					expect(new(big.Int).Div(bigA, bigB))(quotient, circuit.False)
					expect(new(big.Int).Mod(bigA, bigB))(remainder, circuit.False)
				}
			}
		}
	})
})

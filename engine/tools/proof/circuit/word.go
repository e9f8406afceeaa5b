package circuit

import (
	"math/bits"
	"slices"
)

// Word is a number in two's complement, with its least significant bit first.
type Word []Bit

// ConstWord returns n in width bits.
func ConstWord(n int64, width int) Word {
	w := make(Word, width)
	for i := range w {
		w[i] = Const(n>>i&1 == 1)
	}
	return w
}

// Const returns the value of a word of 64 bits, if it has only one.
func (w Word) Const() (n int64, ok bool) {
	for i, b := range w {
		if b == True {
			n |= 1 << i
		} else if b != False {
			return 0, false
		}
	}
	return n, true
}

// Negative returns the sign bit.
func (w Word) Negative() Bit { return w[len(w)-1] }

func (w Word) extend(width int) Word {
	return slices.Concat(w, slices.Repeat(Word{w.Negative()}, width-len(w)))
}

// InputWord returns a word that can be any number, and is usual while all its inputs are false.
func (c *Circuit) InputWord(usual int64, width int) (w Word, inputs []Bit) {
	w, inputs = ConstWord(usual, width), make([]Bit, width)
	for i := range w {
		inputs[i] = c.Input()
		w[i] = c.Xor(w[i], inputs[i])
	}
	return w, inputs
}

// IfWord is [Circuit.If] for words.
func (c *Circuit) IfWord(cond Bit, then, els Word) Word {
	w := make(Word, len(then))
	for i := range w {
		w[i] = c.If(cond, then[i], els[i])
	}
	return w
}

// Equal returns whether a and b are the same number.
func (c *Circuit) Equal(a, b Word) Bit {
	equal := True
	for i := range slices.Backward(a) {
		equal = c.And(equal, c.Xor(a[i], b[i]).Not())
	}
	return equal
}

// Less returns whether a is less than b.
func (c *Circuit) Less(a, b Word) Bit {
	less := False
	for i := range a {
		x, y := a[i].Not(), b[i]
		if i == len(a)-1 {
			x, y = x.Not(), y.Not()
		}
		less = c.majority(x, y, less)
	}
	return less
}

func (c *Circuit) majority(a, b, third Bit) Bit {
	if a == b.Not() {
		return third
	}
	return c.Or(c.And(a, b), c.And(c.Or(a, b), third))
}

// Add returns a+b, and whether that overflows.
func (c *Circuit) Add(a, b Word) (Word, Bit) { return c.addOrSub(a, b, False) }

// Sub returns a-b, and whether that overflows.
func (c *Circuit) Sub(a, b Word) (Word, Bit) { return c.addOrSub(a, b, True) }

func (c *Circuit) addOrSub(a, b Word, subtract Bit) (sum Word, overflow Bit) {
	sum = make(Word, len(a))
	carry, carryIn := subtract, subtract
	for i := range a {
		y := c.Xor(b[i], subtract)
		sum[i] = c.Xor(c.Xor(a[i], y), carry)
		carry, carryIn = c.majority(a[i], y, carry), carry
	}
	return sum, c.Xor(carry, carryIn)
}

// Scale returns a*factor, and whether that overflows.
func (c *Circuit) Scale(a Word, factor int64) (Word, Bit) {
	size := uint64(factor)
	if factor < 0 {
		size = -size
	}
	width := len(a) + bits.Len64(size) + 1
	product := ConstWord(0, width)
	for shift := range bits.Len64(size) {
		if size>>shift&1 == 1 {
			term := slices.Concat(ConstWord(0, shift), a).extend(width)
			product, _ = c.addOrSub(product, term, Const(factor < 0))
		}
	}
	low := product[:len(a)]
	return low, c.Equal(low.extend(width), product).Not()
}

// Divide returns the quotient, rounded down, and the remainder, which is never negative. The
// divisor must be positive and below 1<<62.
func (c *Circuit) Divide(a Word, divisor int64) (quotient, remainder Word) {
	// The complement of a negative a is not negative, and its quotient is the complement of a's.
	negative, width := a.Negative(), bits.Len64(uint64(divisor))+2
	quotient, remainder = make(Word, len(a)), ConstWord(0, width)
	for i := range slices.Backward(a) {
		remainder = slices.Concat(Word{c.Xor(a[i], negative)}, remainder[:width-2], Word{False})
		rest, _ := c.Sub(remainder, ConstWord(divisor, width))
		remainder = c.IfWord(rest.Negative(), remainder, rest)
		quotient[i] = c.Xor(rest.Negative().Not(), negative)
	}
	mirrored, _ := c.Sub(ConstWord(divisor-1, width), remainder)
	return quotient, c.IfWord(negative, mirrored, remainder).extend(len(a))
}

package engine_test

import (
	"github.com/cedar-policy/cedar-go/x/exp/schema/resolved"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"example.com/assent/engine"
)

var _ = DescribeTable("ParseExtension", func(t, text, want string) {
	value, err := engine.ParseExtension(resolved.ExtensionType(t), text)
	if want == "" {
		Expect(err).To(MatchError(HavePrefix("must be a")))
		return
	}
	Expect(err).NotTo(HaveOccurred())
	Expect(value.String()).To(Equal(want))
},
	Entry(nil, "datetime", "2030-01-07T12:00:00+0100", "2030-01-07T11:00:00.000Z"),
	Entry(nil, "datetime", "2030-01-07T12:00:00.123999999999+01:00", "2030-01-07T11:00:00.123Z"),
	Entry(nil, "datetime", "2030-01-07t12:00:00.5z", "2030-01-07T12:00:00.500Z"),
	Entry(nil, "datetime", "2030-01-07 12:00-07:00", "2030-01-07T19:00:00.000Z"),
	Entry(nil, "datetime", "2016-12-31T23:59:60Z", "2016-12-31T23:59:59.999Z"),
	Entry(nil, "datetime", "2030-01-07T12:00:00", ""),
	Entry(nil, "datetime", "2030-02-30T12:00:00Z", ""),
	Entry(nil, "decimal", "5", "5.0"),
	Entry(nil, "decimal", "-1.250000", "-1.25"),
	Entry(nil, "decimal", "1.5E+3", "1500.0"),
	Entry(nil, "decimal", "922337203685477.5807", "922337203685477.5807"),
	Entry(nil, "decimal", "100.00001", ""),
	Entry(nil, "decimal", "1e15", ""),
	Entry(nil, "decimal", "1e999999", ""),
	Entry(nil, "decimal", "1,5", ""),
)

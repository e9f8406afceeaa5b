// Package engine turns facts into decisions. It uses no database, network or clock.
//
// The generic layer works from the schema, on any Cedar project: [ReadFolder] and [Load] give
// [Rules], which [Rules.Evaluate] a [Request]. The typed layer is for Assent's own principals and
// places: [Rules.Decide] takes [Facts], and caches its decisions by what the rules can read of them.
package engine

// Package proof answers questions about all possible requests: what a change of rules does, whether
// a property holds, and whether a rule ever matters.
//
// It encodes [engine.Rules.Evaluate] as a circuit and asks a SAT solver. "No change" and "holds" are
// proofs. An example is shown only after the engine has decided it as claimed. All else is
// [Undecided], including whatever is left when the context ends.
//
// A proof covers the requests that fit the schema and its @values, bring the entities that they
// name, have no cycle of parents, and do not contradict entities.json. Of tool calls it covers those
// that the server can ask about; see calls.go.
package proof

package proof

import "github.com/cedar-policy/cedar-go/types"

var usualContext = types.Record{}

func usualEntity(types.EntityType) types.Record { return types.Record{} }

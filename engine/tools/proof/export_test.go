package proof

// ProveThese proves properties that no folder has, and no validator has seen.
var ProveThese = prove

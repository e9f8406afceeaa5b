// `assent policy reference` lists every fact that a rule can read.
@id("quiet-channels")
@reason("channel_is_quiet")
forbid (
  principal,
  action == Action::"agent.invoke",
  resource
)
when { resource.labels.contains("quiet") }
unless { context.holds.contains("owner") };

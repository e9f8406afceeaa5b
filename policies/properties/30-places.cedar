@id("nothing-is-written-in-a-frozen-channel")
forbid (
  principal,
  action in
    [Action::"thread.create",
     Action::"message.create",
     Action::"message.update",
     Action::"message.delete",
     Action::"agent.invoke",
     Action::"interaction.create",
     Action::"needs_write",
     Action::"tools"],
  resource
)
when { resource.archived || resource.read_only };

@id("only-participants-read-a-dm")
forbid (principal, action, resource)
when
{
  action in [Action::"channel.read",
   Action::"thread.read",
   Action::"message.read",
   Action::"needs_read"] ||
  action in Standing::Action::"any"
}
when { resource.kind == "dm" }
unless { principal is User && resource.participants.contains(principal) };

@id("disabled-principals-do-nothing")
forbid (principal, action, resource)
when
{
  (principal is User || principal is Agent || principal is App) &&
  !principal.active
}
unless { action in Check::Action::"any" };

@id("ended-credentials-never-pass")
forbid (
  principal,
  action == Check::Action::"credential",
  resource
)
when { context.revoked || !principal.active };

// What must stay true across a change of rights, and which runs a change ends.
@id("an-owner-remains")
@reason("last_owner")
@outcome("conflict")
forbid (
  principal,
  action == Check::Action::"ownership",
  resource
)
when { context.active_owners < 1 };

@id("personal-agent-has-one-user")
@reason("i1_violation")
@outcome("conflict")
forbid (
  principal,
  action == Check::Action::"access",
  resource
)
when { context.holds.contains("trigger") && !resource.archived }
when
{
  resource has operator &&
  resource.operator.active &&
  resource.operator.billing_mode == "personal" &&
  !(resource.operator has holder && resource.operator.holder == principal)
};

@id("run-needs-active-starter")
@reason("principal_inactive")
@outcome("conflict")
forbid (
  principal,
  action == Check::Action::"run",
  resource
)
unless { principal.active };

@id("run-needs-trigger")
@reason("access_revoked")
@outcome("conflict")
forbid (
  principal,
  action == Check::Action::"run",
  resource
)
unless { context.holds.contains("trigger") };

@id("run-needs-active-agent")
@reason("agent_disabled")
@outcome("conflict")
forbid (
  principal,
  action == Check::Action::"run",
  resource
)
unless { context.agent.active };

@id("run-ends-when-archived")
@reason("channel_archived")
@outcome("conflict")
forbid (
  principal,
  action == Check::Action::"run",
  resource
)
when { resource.archived };

@id("run-ends-when-read-only")
@reason("channel_read_only")
@outcome("conflict")
forbid (
  principal,
  action == Check::Action::"run",
  resource
)
when { resource.read_only };

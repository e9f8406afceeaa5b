// Standing: what a principal holds at a place. A grant applies to everything below its target, the
// highest level wins, and capabilities add up.
@id("granted-read")
permit (
  principal,
  action == Standing::Action::"read",
  resource
)
when { resource in principal.grants.read };

@id("granted-write")
permit (
  principal,
  action in [Standing::Action::"read", Standing::Action::"write"],
  resource
)
when { resource in principal.grants.write };

@id("granted-trigger")
permit (
  principal,
  action in
    [Standing::Action::"read",
     Standing::Action::"write",
     Standing::Action::"trigger"],
  resource
)
when { resource in principal.grants.trigger };

@id("granted-upload")
permit (
  principal,
  action == Standing::Action::"upload",
  resource
)
when { resource in principal.grants.upload };

@id("granted-approve-actions")
permit (
  principal,
  action == Standing::Action::"approve_actions",
  resource
)
when { resource in principal.grants.approve_actions };

@id("granted-export")
permit (
  principal,
  action == Standing::Action::"export",
  resource
)
when { resource in principal.grants.export };

@id("granted-manage")
permit (
  principal,
  action == Standing::Action::"manage",
  resource
)
when { resource in principal.grants.manage };

// Tokens get stored in scripts, so an owner's token has only that person's grants, not owner rights.
@id("owner-holds-everything")
permit (
  principal is User,
  action in Standing::Action::"any",
  resource
)
when { principal.owner && context.via != "token" };

@id("channel-operator-writes")
permit (
  principal is Agent,
  action in [Standing::Action::"read", Standing::Action::"write"],
  resource
)
when { resource has operator && resource.operator == principal };

@id("thread-operator-writes")
permit (
  principal is Agent,
  action in [Standing::Action::"read", Standing::Action::"write"],
  resource
)
when
{
  context has thread &&
  context.thread has operator &&
  context.thread.operator == principal
};

@id("participant-writes")
permit (
  principal is User,
  action in
    [Standing::Action::"read",
     Standing::Action::"write",
     Standing::Action::"upload"],
  resource
)
when { resource.kind == "dm" && resource.participants.contains(principal) };

// Grants and ownership neither give access to a DM nor add to a participant's rights there.
@id("dm-is-private")
@reason("not_a_participant")
forbid (
  principal,
  action in Standing::Action::"any",
  resource
)
when { resource.kind == "dm" }
unless
{
  principal is User &&
  resource.participants.contains(principal) &&
  action in [Standing::Action::"read",
   Standing::Action::"write",
   Standing::Action::"upload"]
};

@id("machines-only-write-and-upload")
@reason("subject_kind_not_allowed")
forbid (
  principal,
  action in Standing::Action::"any",
  resource
)
unless { principal is User }
unless
{
  action in [Standing::Action::"read",
   Standing::Action::"write",
   Standing::Action::"upload"]
};

@id("disabled-holds-nothing")
@reason("principal_inactive")
forbid (
  principal,
  action in Standing::Action::"any",
  resource
)
unless { principal.active };

@id("nothing-held-at-unknown-place")
@reason("no_grant")
forbid (
  principal,
  action in Standing::Action::"any",
  resource
)
when { resource.kind == "unknown" };

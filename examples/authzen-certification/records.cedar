@id("users-read")
permit (principal, action == Records::Action::"read", resource);

@id("members-write-what-is-active")
permit (principal, action == Records::Action::"write", resource)
when { principal.role != "admin" && resource.status == "active" };

@id("admins-write-what-is-archived")
permit (principal, action == Records::Action::"write", resource)
when { principal.role == "admin" && resource.status == "archived" };

@id("deletes-are-soft")
permit (principal, action == Records::Action::"delete", resource)
when { context has soft && context.soft };

@id("members-read")
permit (principal, action in [Action::"can_read_user", Action::"can_read_todos"], resource);

@id("editors-create")
permit (principal, action == Action::"can_create_todo", resource)
when { principal.roles.containsAny(["editor", "admin", "evil_genius"]) };

@id("editors-change-their-own")
permit (principal, action in [Action::"can_update_todo", Action::"can_delete_todo"], resource)
when { principal.roles.containsAny(["editor", "admin", "evil_genius"]) }
when { resource has ownerID && resource.ownerID == principal.email };

@id("admins-delete-any")
permit (principal, action == Action::"can_delete_todo", resource)
when { principal.roles.contains("admin") };

@id("evil-geniuses-update-any")
permit (principal, action == Action::"can_update_todo", resource)
when { principal.roles.contains("evil_genius") };

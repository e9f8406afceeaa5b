@id("users-read")
permit (principal, action in [Todos::Action::"can_read_user", Todos::Action::"can_read_todos"], resource)
when { principal has roles };

@id("editors-create")
permit (principal, action == Todos::Action::"can_create_todo", resource)
when { principal has roles && principal.roles.containsAny(["editor", "admin", "evil_genius"]) };

@id("editors-change-their-own")
permit (principal, action in [Todos::Action::"can_update_todo", Todos::Action::"can_delete_todo"], resource)
when { principal has roles && principal.roles.containsAny(["editor", "admin", "evil_genius"]) }
when { principal has email && resource has ownerID && resource.ownerID == principal.email };

@id("admins-delete-any")
permit (principal, action == Todos::Action::"can_delete_todo", resource)
when { principal has roles && principal.roles.contains("admin") };

@id("evil-geniuses-update-any")
permit (principal, action == Todos::Action::"can_update_todo", resource)
when { principal has roles && principal.roles.contains("evil_genius") };

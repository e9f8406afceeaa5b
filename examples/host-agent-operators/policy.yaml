# A deliberate loosening: the group "Runner operators" may trigger the host agent Runner and approve
# its actions. docs/reviewing-policies.md reviews this change.
extends: builtin

disable:
  - id: host-agent-owner-only
    reason: Replaced by host-agent-owners-and-operators, which makes one exception.

waive:
  - id: host-agents-work-only-for-owners
    reason: The on-call engineers already have shell access to Runner's machine.

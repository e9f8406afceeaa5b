# An agent that acts for a person holds only what both hold. Here Pilot works for Sam, who reads
# General and cannot see Escalations, in a run whose thread is general-side.

who: pilot
facts: {context: {via: token, credential: token, acting_for: {person: sam, thread: general-side}}}
cases:
  - name: Pilot acting for Sam
    cases:
      - {name: reads what Sam reads, action: message.read, resource: general, expect: allowed}
      - {name: gains nothing from Sam, action: message.read, resource: campaigns, expect: not_found, reason: no_grant}
      - {name: still knows the instance, action: [self.read, events.catch_up], resource: instance, expect: allowed}
      - name: does not read the instance by its own grant
        action: space.read
        resource: instance
        facts: {pilot.grants.read: [instance]}
        expect: not_found
        reason: acting_for_insufficient

      - name: where Sam sees nothing
        resource: escalations
        cases:
          - {name: finds no channel, action: [channel.read, thread.create], expect: not_found, reason: acting_for_insufficient}
          - name: finds no message or card of its own
            action: [message.read, message.update, component.update]
            facts: {context: {thread: escalations-main, agent: pilot}}
            expect: not_found
            reason: acting_for_insufficient
          - name: keeps its own runs and clicks
            action: [run.read, run.start, run.token.renew, run.finish, interaction.respond]
            facts: {context: {thread: escalations-main, agent: pilot, token: {}}}
            expect: allowed
          - {name: finds no run of another agent, action: run.read, facts: {context.agent: writer}, expect: not_found, reason: acting_for_insufficient}
          - {name: finds no run without an agent, action: run.read, expect: not_found, reason: acting_for_insufficient}
          - name: keeps the run's own thread
            action: [message.read, message.create]
            facts: {context: {thread: escalations-main, acting_for.thread: escalations-main}}
            expect: allowed

      - name: where Sam only reads
        resource: general
        cases:
          - {name: starts no thread, action: thread.create, expect: forbidden, reason: acting_for_insufficient}
          - name: writes in no other thread
            action: [message.create, message.update, message.delete]
            facts: {context: {thread: general-main, agent: pilot}}
            expect: forbidden
            reason: acting_for_insufficient
          - {name: writes in the run's own thread, action: message.create, facts: {context.thread: general-side}, expect: allowed}

      - name: sees a space
        action: space.read
        resource: support
        cases:
          - {name: through a channel that both read, facts: {context.through.place: general}, expect: allowed}
          - {name: not through one hidden from Sam, facts: {context.through.place: escalations}, expect: not_found, reason: acting_for_insufficient}

      - name: sees another agent
        action: agent.read
        resource: instance
        facts: {pilot.grants.read: [marketing, engineering]}
        cases:
          - {name: through a channel that both read, facts: {context: {agent: writer, through.place: campaigns}}, expect: allowed}
          - name: not through one hidden from Sam
            facts: {context: {agent: runner, through.place: tools}}
            expect: not_found
            reason: acting_for_insufficient

  - name: Pilot writes in another thread
    action: message.create
    resource: escalations
    facts: {context.thread: escalations-main}
    cases:
      - {name: for someone who writes there, facts: {context.acting_for.person: alex}, expect: allowed}
      - {name: for an owner although it sends a token, facts: {context.acting_for.person: owner}, expect: allowed}
      - {name: not for someone disabled, facts: {context.acting_for.person: alex, alex.active: false}, expect: not_found, reason: acting_for_insufficient}

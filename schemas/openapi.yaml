openapi: 3.1.0
info:
  title: Assent
  version: '1'
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: |
    Assent decides who may set an AI agent to work and who may approve what it wants to do, then carries that decision
    to the agent.

    Times are RFC 3339 in UTC with milliseconds. No response contains `null`, and each has a `Correlation-Id` header. Asking
    for the state that something is already in succeeds and changes nothing. What the caller may not read is left out of
    lists and answers 404, as if it did not exist.

    A request body has no duplicate members, no NUL in its strings and at most 100,000 JSON tokens. The settings
    `http.max_json_body_bytes` and `http.max_json_depth` bound it too.

    | Notation | Meaning |
    |---|---|
    | `x-action` | The action that the policies decide for the operation. |
    | `x-rate-class` | The rate limit that a request counts against. |
    | `x-idempotent` | The operation takes `Idempotency-Key`. |
    | `x-null-is-absent` | In the body, a member that is `null` counts as left out. |
    | `x-checked-later` | The operation checks this member itself, after the rest of the body, and has its own codes. |
    | `format: plain-line` | Text without control characters, line breaks or bidirectional controls. |
    | `format: display-text` | A `plain-line` that is not blank. |
    | `format: mailbox` | An e-mail address without a name or angle brackets, or the empty string. |
    | `format: uuid-v7` | A version 7 UUID, made by the client. |

    An agent may add the header `Invocation-Token` to any call. It then holds only the rights that it shares with the
    people whom that run serves.
servers: [{url: /}]
security: [{bearer: []}]

tags:
  - {name: Sign-in, description: Sessions and the caller's own identity.}
  - {name: People, description: 'People, owners, groups and API tokens.'}
  - {name: Agents and apps, description: The principals that are programs.}
  - {name: Rights, description: Grants and the access that they give.}
  - {name: Places, description: 'Spaces, channels, DMs and threads.'}
  - {name: Messages, description: 'Text, cards and the clicks on them.'}
  - {name: Runs, description: 'An agent''s work, from trigger to end.'}
  - {name: Calls, description: 'Tool calls, their tokens and their approvals.'}
  - {name: Agent runtime, description: The operations that an agent uses to receive work and report its status.}
  - {name: Records, description: The event feed and the audit log.}
  - {name: Decisions, description: 'OpenID AuthZEN 1.0. Unknown members are ignored, a denial is 200, and X-Request-ID is echoed.'}
  - {name: Instance, description: 'Keys, health and this document.'}

paths:
  /api/v1/auth/enrollments:
    post:
      operationId: beginEnrollment
      summary: Get a key for the authenticator, without using up the enrollment code
      tags: [Sign-in]
      x-action: auth.login
      x-rate-class: rl.public_auth
      security: []
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/EnrollmentCreate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Enrollment'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/auth/enroll:
    post:
      operationId: enroll
      summary: Exchange an enrollment code for a password, a TOTP secret and a session
      tags: [Sign-in]
      x-action: auth.login
      x-rate-class: rl.public_auth
      security: []
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/EnrollRequest'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Session'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/auth/login:
    post:
      operationId: login
      summary: Open a session, which counts as a step-up
      tags: [Sign-in]
      x-action: auth.login
      x-rate-class: rl.public_auth
      security: []
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/LoginRequest'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Session'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/auth/exchange:
    post:
      operationId: exchange
      summary: Exchange an OpenID Connect ID token for a session
      tags: [Sign-in]
      x-action: auth.login
      x-rate-class: rl.public_auth
      security: []
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ExchangeRequest'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Session'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/auth/step-up:
    post:
      operationId: stepUp
      summary: Confirm the session with a TOTP code
      tags: [Sign-in]
      x-action: auth.step_up
      x-rate-class: rl.public_auth
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/StepUpRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StepUp'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/auth/logout:
    post:
      operationId: logout
      summary: End the session
      tags: [Sign-in]
      x-action: auth.logout
      x-rate-class: rl.admin
      responses:
        '204': {description: Done}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/me:
    get:
      operationId: getMe
      summary: Show who the credential belongs to
      tags: [Sign-in]
      x-action: self.read
      x-rate-class: rl.read
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Me'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/users:
    post:
      operationId: createUser
      summary: Add a person and issue an enrollment code
      tags: [People]
      x-action: user.create
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/UserCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listUsers
      summary: List people
      tags: [People]
      x-action: user.read
      x-rate-class: rl.read
      parameters:
        - {$ref: '#/components/parameters/Cursor'}
        - {$ref: '#/components/parameters/Limit'}
        - {name: handle, in: query, schema: {type: string}}
        - {name: external_id, in: query, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/UserList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/users/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    patch:
      operationId: updateUser
      summary: Change a person's name or e-mail address
      tags: [People]
      x-action: user.profile.set
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IfMatch'}, {$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/UserUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/users/{id}/enrollment-codes:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: createEnrollmentCode
      summary: Issue a new enrollment code
      tags: [People]
      x-action: user.update
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/EnrollmentCodeCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/users/{id}/external-id:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    put:
      operationId: setExternalID
      summary: Set or change a person's company identity
      description: A change ends the person's sessions and tokens. A value that another person already has gets 409.
      tags: [People]
      x-action: user.external_id.set
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ExternalIDUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: clearExternalID
      summary: Remove a person's company identity
      description: If they had one, this ends their sessions and tokens.
      tags: [People]
      x-action: user.external_id.set
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      responses:
        '204': {description: Done}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/users/{id}/disable:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: disableUser
      summary: Disable a person
      tags: [People]
      x-action: user.disable
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReasonBody'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/users/{id}/enable:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: enableUser
      summary: Enable a person again
      tags: [People]
      x-action: user.enable
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReasonBody'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/users/{id}/labels:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    put:
      operationId: setUserLabels
      summary: Replace a person's labels
      tags: [People]
      x-action: labels.set
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/LabelsUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
        '412': {$ref: '#/components/responses/Refusal'}

  /api/v1/owners:
    get:
      operationId: listOwners
      summary: List the owners
      tags: [People]
      x-action: user.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/OwnerList'}}}}
        default: {$ref: '#/components/responses/Failure'}
    post:
      operationId: addOwner
      summary: Make a person an owner
      tags: [People]
      x-action: owner.add
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/OwnerCreate'}}}}
      responses:
        '200': {description: Unchanged, content: {application/json: {schema: {$ref: '#/components/schemas/Owner'}}}}
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Owner'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/owners/{user_id}/revoke:
    parameters: [{$ref: '#/components/parameters/Person'}]
    post:
      operationId: revokeOwner
      summary: End a person's ownership
      tags: [People]
      x-action: owner.remove
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReasonBody'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/User'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/principals/{id}/tokens:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: createToken
      summary: Issue an API token
      tags: [People]
      x-action: token.create
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/TokenCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Token'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listTokens
      summary: List a principal's API tokens and call tokens
      tags: [People]
      x-action: token.list
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TokenList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/tokens/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    delete:
      operationId: revokeToken
      summary: Revoke an API token or a call token
      tags: [People]
      x-action: token.revoke
      x-rate-class: rl.admin
      responses:
        '204': {description: Done}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/groups:
    post:
      operationId: createGroup
      summary: Create a group
      tags: [People]
      x-action: group.create
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/GroupCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Group'}}}}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listGroups
      summary: List groups
      tags: [People]
      x-action: group.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/groups/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    delete:
      operationId: deleteGroup
      summary: Delete a group
      tags: [People]
      x-action: group.delete
      x-rate-class: rl.admin
      responses:
        '204': {description: Done}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/groups/{id}/members:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: addGroupMember
      summary: Add a person to a group
      tags: [People]
      x-action: group.member.add
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/MembershipCreate'}}}}
      responses:
        '200': {description: Unchanged, content: {application/json: {schema: {$ref: '#/components/schemas/Membership'}}}}
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Membership'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listGroupMembers
      summary: List a group's members
      tags: [People]
      x-action: group.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/MembershipList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/groups/{id}/members/{user_id}:
    parameters: [{$ref: '#/components/parameters/Resource'}, {$ref: '#/components/parameters/Person'}]
    delete:
      operationId: removeGroupMember
      summary: Remove a person from a group
      tags: [People]
      x-action: group.member.remove
      x-rate-class: rl.admin
      responses:
        '204': {description: Done}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents:
    post:
      operationId: createAgent
      summary: Register an agent
      tags: [Agents and apps]
      x-action: agent.create
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/AgentCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Agent'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listAgents
      summary: List agents
      tags: [Agents and apps]
      x-action: agent.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AgentList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getAgent
      summary: Show an agent
      tags: [Agents and apps]
      x-action: agent.read
      x-rate-class: rl.read
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Agent'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    patch:
      operationId: updateAgent
      summary: Change an agent
      tags: [Agents and apps]
      x-action: agent.update
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}, {$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/AgentUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Agent'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents/{id}/disable:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: disableAgent
      summary: Disable an agent
      tags: [Agents and apps]
      x-action: agent.disable
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReasonBody'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Agent'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents/{id}/enable:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: enableAgent
      summary: Enable an agent again
      tags: [Agents and apps]
      x-action: agent.enable
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReasonBody'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Agent'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents/{id}/webhook:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    put:
      operationId: putWebhook
      summary: Send an agent's deliveries to a URL
      tags: [Agents and apps]
      x-action: agent.update
      x-rate-class: rl.admin
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/WebhookUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Webhook'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: deleteWebhook
      summary: Switch an agent back to polling
      tags: [Agents and apps]
      x-action: agent.update
      x-rate-class: rl.admin
      responses:
        '204': {description: Done}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/apps:
    post:
      operationId: createApp
      summary: Register an app
      tags: [Agents and apps]
      x-action: app.create
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/AppCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/App'}}}}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listApps
      summary: List apps
      tags: [Agents and apps]
      x-action: app.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AppList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/apps/{id}/disable:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: disableApp
      summary: Disable an app
      tags: [Agents and apps]
      x-action: app.disable
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReasonBody'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/App'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/grants:
    post:
      operationId: createGrant
      summary: Grant a level and capabilities
      tags: [Rights]
      x-action: grant.create
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/GrantCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Grant'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listGrants
      summary: List grants
      tags: [Rights]
      x-action: grant.read
      x-rate-class: rl.read
      parameters:
        - {$ref: '#/components/parameters/Cursor'}
        - {$ref: '#/components/parameters/Limit'}
        - {name: subject_id, in: query, schema: {type: string, format: uuid}}
        - {name: target_id, in: query, schema: {type: string, format: uuid}}
        - {name: on_instance, in: query, schema: {type: boolean}, description: Only the grants on the instance.}
        - {name: include_revoked, in: query, schema: {type: boolean}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GrantList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/directory:
    get:
      operationId: searchDirectory
      summary: Find people, groups, agents, apps and places by name or ID
      description: >-
        Lists only entries that the caller may read. Exact matches of `q` on the handle or name come first, then the rest
        by name.
      tags: [People]
      x-action: self.read
      x-rate-class: rl.read
      parameters:
        - {$ref: '#/components/parameters/Cursor'}
        - {$ref: '#/components/parameters/Limit'}
        - {name: q, in: query, schema: {type: string}, description: "Words that each occur in the name, the handle or the space's name."}
        - {name: kinds, in: query, schema: {type: string}, description: "Kinds, separated by commas."}
        - {name: ids, in: query, schema: {type: string}, description: "Up to 200 IDs, separated by commas."}
        - name: granted_at
          in: query
          schema: {type: string, format: uuid}
          description: Lists the subjects whose grants apply in this channel. Needs `access.explain` there, but not the right to read those subjects.
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/DirectoryEntryList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/changes:
    post:
      operationId: applyChanges
      summary: Apply up to 1000 changes to people, places and rights atomically
      description: >-
        Each change is decided and audited as if sent alone, but consecutive changes with the same operation are
        decided on the same state, and checked against the invariants together. A refused batch returns the error of the first
        change that fails, and its `errors` point to that change. The error for a broken invariant may not point to any.
      tags: [Rights]
      x-action: changes.apply
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Changes'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ChangeResults'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/grants/preview:
    post:
      operationId: previewGrant
      summary: Show what a grant would change, without making it
      tags: [Rights]
      x-action: access.preview
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/GrantCreate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GrantPreview'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/grants/{id}/revoke:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: revokeGrant
      summary: Revoke a grant
      tags: [Rights]
      x-action: grant.revoke
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReasonBody'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Grant'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/spaces/{id}/access:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: listSpaceAccess
      summary: List who holds what on a space, and why
      tags: [Rights]
      x-action: access.explain
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AccessList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/channels/{id}/access:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: listChannelAccess
      summary: List who holds what on a channel, and why
      tags: [Rights]
      x-action: access.explain
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AccessList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/users/{id}/view-as:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: viewAs
      summary: List the spaces and channels that a person sees
      tags: [Rights]
      x-action: access.view_as
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PlaceAccessList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/policy/explain:
    post:
      operationId: explainPolicy
      summary: Explain a decision rule by rule
      tags: [Rights]
      x-action: policy.explain
      x-null-is-absent: true
      x-rate-class: rl.read
      x-idempotent: true
      parameters:
        - {$ref: '#/components/parameters/IdempotencyKey'}
        - name: as_operation
          in: query
          schema: {type: boolean}
          description: >-
            Decide a built-in action as if the subject had sent the request: a person in a freshly confirmed session,
            anyone else with a token. The resource may then be of any kind that the audit names. `call.create` on a call
            explains how the rules decide that call.
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/EvaluationRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Explanation'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/entities:
    post:
      operationId: writeEntities
      summary: Write and delete entities of the site's own types atomically
      tags: [Rights]
      x-action: entity.write
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/EntityBatch'}}}}
      responses:
        '204': {description: Done}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listEntities
      summary: List the stored entities of one type, by ID
      tags: [Rights]
      x-action: entity.read
      x-rate-class: rl.read
      parameters:
        - {$ref: '#/components/parameters/Cursor'}
        - {$ref: '#/components/parameters/Limit'}
        - {name: type, in: query, required: true, schema: {type: string}}
        - {name: id, in: query, schema: {type: string}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SiteEntityList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/spaces:
    post:
      operationId: createSpace
      summary: Create a space
      tags: [Places]
      x-action: space.create
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listSpaces
      summary: List spaces
      tags: [Places]
      x-action: space.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/spaces/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getSpace
      summary: Show a space
      tags: [Places]
      x-action: space.read
      x-rate-class: rl.read
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    patch:
      operationId: updateSpace
      summary: Rename a space
      tags: [Places]
      x-action: space.update
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}, {$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/SpaceUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/spaces/{id}/archive:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: archiveSpace
      summary: Archive a space and its channels permanently
      tags: [Places]
      x-action: space.archive
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReasonBody'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/spaces/{id}/operator:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    put:
      operationId: setSpaceOperator
      summary: Choose the agent that a space's channels inherit
      tags: [Places]
      x-action: space.operator.set
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OperatorUpdate'
              properties: {mode: {enum: [fixed, none]}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/spaces/{id}/labels:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    put:
      operationId: setSpaceLabels
      summary: Replace a space's labels
      tags: [Places]
      x-action: labels.set
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/LabelsUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Space'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/spaces/{id}/channels:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: createChannel
      summary: Create a channel
      tags: [Places]
      x-action: channel.create
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ChannelCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Channel'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listChannels
      summary: List a space's channels
      tags: [Places]
      x-action: space.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ChannelList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/channels/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getChannel
      summary: Show a channel
      tags: [Places]
      x-action: channel.read
      x-rate-class: rl.read
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Channel'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    patch:
      operationId: updateChannel
      summary: Rename a channel
      tags: [Places]
      x-action: channel.update
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}, {$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ChannelUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Channel'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/channels/{id}/archive:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: archiveChannel
      summary: Archive a channel permanently
      tags: [Places]
      x-action: channel.archive
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReasonBody'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Channel'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/channels/{id}/operator:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    put:
      operationId: setChannelOperator
      summary: Choose the agent that serves a channel
      tags: [Places]
      x-action: channel.operator.set
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/OperatorUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Channel'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/channels/{id}/labels:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    put:
      operationId: setChannelLabels
      summary: Replace a channel's labels
      tags: [Places]
      x-action: labels.set
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/LabelsUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Channel'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/channels/{id}/read-only:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    put:
      operationId: setChannelReadOnly
      summary: Make a channel read-only, or writable again
      tags: [Places]
      x-action: channel.read_only.set
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ReadOnlyUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Channel'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/channels/{id}/behavior:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getChannelBehavior
      summary: Show how agents behave in a channel
      tags: [Places]
      x-action: channel.behavior.read
      x-rate-class: rl.read
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ChannelBehavior'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    put:
      operationId: putChannelBehavior
      summary: Replace the settings for how agents behave in a channel
      tags: [Places]
      x-action: channel.behavior.update
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ChannelBehaviorUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ChannelBehavior'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/channels/{id}/project-binding:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    put:
      operationId: putProjectBinding
      summary: Bind a forum to a project
      tags: [Places]
      x-action: channel.project.bind
      x-rate-class: rl.admin
      parameters:
        - {$ref: '#/components/parameters/IfMatch'}
        - {name: If-None-Match, in: header, schema: {type: string}, description: "With `*`, only a forum without a binding is bound."}
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ProjectBindingUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ProjectBinding'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: deleteProjectBinding
      summary: Remove a forum's project binding
      tags: [Places]
      x-action: channel.project.bind
      x-rate-class: rl.admin
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      responses:
        '204': {description: Done}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
        '412': {$ref: '#/components/responses/Refusal'}

  /api/v1/channels/{id}/notifiers:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: createNotifier
      summary: Notify Slack or a webhook when a card or call is waiting in a channel
      tags: [Places]
      x-action: notifier.manage
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/NotifierCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Notifier'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/notifiers:
    get:
      operationId: listNotifiers
      summary: List notifiers, with their failures
      tags: [Places]
      x-action: notifier.read
      x-rate-class: rl.read
      parameters:
        - {name: channel_id, in: query, schema: {type: string, format: uuid}}
        - {$ref: '#/components/parameters/Cursor'}
        - {$ref: '#/components/parameters/Limit'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/NotifierList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/notifiers/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    delete:
      operationId: deleteNotifier
      summary: Remove a notifier
      tags: [Places]
      x-action: notifier.manage
      x-rate-class: rl.admin
      responses:
        '204': {description: Done}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/notifiers/{id}/rotate-secret:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: rotateNotifierSecret
      summary: Rotate a webhook notifier's secret, keeping the old one valid for a while
      tags: [Places]
      x-action: notifier.manage
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/RunCancel'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Notifier'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/dms:
    post:
      operationId: createDM
      summary: Open a direct conversation
      tags: [Places]
      x-action: dm.create
      x-rate-class: rl.write
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/DMCreate'}}}}
      responses:
        '200': {description: Unchanged, content: {application/json: {schema: {$ref: '#/components/schemas/Channel'}}}}
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Channel'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listDMs
      summary: List the caller's direct conversations
      tags: [Places]
      x-action: channel.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ChannelList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/channels/{id}/threads:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: createThread
      summary: Start a thread
      tags: [Places]
      x-action: thread.create
      x-rate-class: rl.message
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ThreadCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Thread'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listThreads
      summary: List a channel's threads
      tags: [Places]
      x-action: thread.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ThreadList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/threads/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getThread
      summary: Show a thread
      tags: [Places]
      x-action: thread.read
      x-rate-class: rl.read
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Thread'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/threads/{id}/messages:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: createMessage
      summary: Post a message or a card
      tags: [Messages]
      x-action: message.create
      x-rate-class: rl.message
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/MessageCreate'}}}}
      responses:
        '200': {description: Replayed, content: {application/json: {schema: {$ref: '#/components/schemas/Message'}}}}
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Message'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listThreadMessages
      summary: List a thread's messages
      tags: [Messages]
      x-action: message.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/MessageList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/threads/{id}/history:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getThreadHistory
      summary: Read a thread newest first, with the runs of its cards
      tags: [Messages]
      x-action: message.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ThreadHistory'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/messages/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getMessage
      summary: Show a message
      tags: [Messages]
      x-action: message.read
      x-rate-class: rl.read
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Message'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    patch:
      operationId: updateMessage
      summary: Edit a message's text
      tags: [Messages]
      x-action: message.update
      x-rate-class: rl.message
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}, {$ref: '#/components/parameters/IfMatchRequired'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/MessageUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Message'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        '428': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: deleteMessage
      summary: Delete a message with its components
      tags: [Messages]
      x-action: message.delete
      x-rate-class: rl.message
      parameters: [{$ref: '#/components/parameters/IfMatch'}]
      responses:
        '204': {description: Done}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}
        '412': {$ref: '#/components/responses/Refusal'}

  /api/v1/components/{id}/interactions:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: createInteraction
      summary: Click a button, choose options or submit a form
      tags: [Messages]
      x-action: interaction.create
      x-rate-class: rl.interaction
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/InteractionCreate'}}}}
      responses:
        '200': {description: Replayed, content: {application/json: {schema: {$ref: '#/components/schemas/Interaction'}}}}
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Interaction'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/components/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    patch:
      operationId: updateComponent
      summary: Change a component of one's own card
      tags: [Messages]
      x-action: component.update
      x-rate-class: rl.write
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}, {$ref: '#/components/parameters/IfMatchRequired'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/ComponentUpdate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Component'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        '428': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/interactions/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getInteraction
      summary: Show an interaction, without its values
      tags: [Messages]
      x-action: interaction.read
      x-rate-class: rl.read
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Interaction'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/interactions/{id}/respond:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: respondToInteraction
      summary: Report the result of an interaction
      tags: [Messages]
      x-action: interaction.respond
      x-rate-class: rl.agent_runtime
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/InteractionRespond'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Interaction'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/me/approvals:
    get:
      operationId: listApprovals
      summary: List the open cards that the caller may operate, newest first
      tags: [Messages]
      x-action: self.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ApprovalList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/cards:
    get:
      operationId: listCards
      summary: Show cards with their runs and answers, oldest first
      description: IDs that are not cards, or that the caller may not read, are left out.
      tags: [Messages]
      x-action: self.read
      x-rate-class: rl.read
      parameters:
        - {name: ids, in: query, required: true, description: 'Up to 200 IDs, separated by commas.', explode: false, schema: {type: array, items: {type: string, format: uuid}}}
        - {$ref: '#/components/parameters/Cursor'}
        - {$ref: '#/components/parameters/Limit'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CardList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/threads/{id}/runs:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: listThreadRuns
      summary: List a thread's runs
      tags: [Runs]
      x-action: run.read
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/RunList'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/runs/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getRun
      summary: Show a run
      tags: [Runs]
      x-action: run.read
      x-rate-class: rl.read
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Run'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/runs/{id}/cancel:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: cancelRun
      summary: Cancel a queued run, or ask the agent to stop
      tags: [Runs]
      x-action: run.cancel
      x-rate-class: rl.trigger
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/RunCancel'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Run'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/runs/{id}/start:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: startRun
      summary: Start a queued run
      tags: [Runs]
      x-action: run.start
      x-rate-class: rl.agent_runtime
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/RunStart'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Run'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/runs/{id}/resume:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: resumeRun
      summary: Resume a waiting run with the token delivered with the answer
      tags: [Runs]
      x-action: run.start
      x-rate-class: rl.agent_runtime
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/RunStart'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Run'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/runs/{id}/renew-token:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: renewInvocationToken
      summary: Exchange an invocation token for a new one
      tags: [Runs]
      x-action: run.token.renew
      x-rate-class: rl.agent_runtime
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/TokenRenewal'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/InvocationToken'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/runs/{id}/await-input:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: awaitRunInput
      summary: Wait for a person's answer
      tags: [Runs]
      x-action: run.finish
      x-rate-class: rl.agent_runtime
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/RunAwait'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Run'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/runs/{id}/finish:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: finishRun
      summary: End a run
      tags: [Runs]
      x-action: run.finish
      x-rate-class: rl.agent_runtime
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/RunFinish'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Run'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/call-tokens:
    post:
      operationId: createCallToken
      summary: Issue a token with which an agent makes tool calls
      tags: [Calls]
      x-action: call_token.create
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/CallTokenCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Token'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/runs/{id}/call-token:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: createRunCallToken
      summary: Issue the token with which a run makes tool calls for its starter
      description: >-
        The token lasts until the run ends. A run has only one, so repeating the request replaces its secret.
      tags: [Calls]
      x-action: run.call_token.create
      x-rate-class: rl.agent_runtime
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/TokenRenewal'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Token'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/calls:
    post:
      operationId: createCall
      summary: Make a tool call, or repeat one that waited
      description: >-
        Act only on `allowed`. A call that the rules allow without storing it does not count against the rate limit.
        There is no `Idempotency-Key`, since an approval must not be given out twice.
      tags: [Calls]
      x-action: call.create
      x-rate-class: rl.call
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/CallCreate'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CallDecision'}}}}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listCalls
      summary: List the stored calls that the caller may see, newest first
      tags: [Calls]
      x-action: call.list
      x-rate-class: rl.call
      parameters:
        - {name: state, in: query, schema: {$ref: '#/components/schemas/CallState'}}
        - {name: ids, in: query, description: 'Up to 200 IDs, separated by commas.', explode: false, schema: {type: array, items: {type: string, format: uuid}}}
        - {name: answerable, in: query, description: Only those that the caller could answer now., schema: {type: boolean}}
        - {name: tool, in: query, schema: {type: string}}
        - {name: requester_id, in: query, schema: {type: string, format: uuid}}
        - {name: agent_id, in: query, schema: {type: string, format: uuid}}
        - {name: channel_id, in: query, schema: {type: string, format: uuid}}
        - {name: thread_id, in: query, schema: {type: string, format: uuid}}
        - {name: since, in: query, schema: {type: string, format: date-time}}
        - {name: until, in: query, schema: {type: string, format: date-time}}
        - {$ref: '#/components/parameters/Cursor'}
        - {$ref: '#/components/parameters/Limit'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CallList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/calls/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getCall
      summary: Show a call, optionally waiting until it is decided
      tags: [Calls]
      x-action: call.read
      x-rate-class: rl.call
      parameters: [{$ref: '#/components/parameters/Wait'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Call'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/calls/{id}/answers:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: answerCall
      summary: Approve or deny a waiting call
      tags: [Calls]
      x-action: call.answer
      x-rate-class: rl.interaction
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/CallAnswerCreate'}}}}
      responses:
        '201': {description: Created, content: {application/json: {schema: {$ref: '#/components/schemas/Call'}}}}
        '200': {description: The caller had already given this answer, content: {application/json: {schema: {$ref: '#/components/schemas/Call'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        '412': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/calls/{id}/withdraw:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: withdrawCall
      summary: Withdraw a call that has not been allowed
      tags: [Calls]
      x-action: call.withdraw
      x-rate-class: rl.call
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/RunCancel'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Call'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/calls/{id}/result:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    post:
      operationId: reportCall
      summary: Record the outcome of an allowed call
      tags: [Calls]
      x-action: call.report
      x-rate-class: rl.call
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/CallResult'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Call'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        '409': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/remembered-approvals:
    get:
      operationId: listRememberedApprovals
      summary: List the remembered approvals that the caller may see
      tags: [Calls]
      x-action: remembered_approval.list
      x-rate-class: rl.read
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/RememberedApprovalList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/remembered-approvals/{id}:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    delete:
      operationId: revokeRememberedApproval
      summary: End a remembered approval
      tags: [Calls]
      x-action: remembered_approval.revoke
      x-rate-class: rl.admin
      responses:
        '204': {description: Done}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents/me/heartbeat:
    post:
      operationId: heartbeat
      summary: Keep runs alive and report readiness
      tags: [Agent runtime]
      x-action: agent.heartbeat
      x-rate-class: rl.agent_runtime
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/Heartbeat'}}}}
      responses:
        '204': {description: Done}
        '409': {$ref: '#/components/responses/Refusal'}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents/me/events:
    get:
      operationId: pollInbox
      summary: Fetch events from the inbox
      tags: [Agent runtime]
      x-action: agent.events.consume
      x-rate-class: rl.agent_runtime
      parameters: [{$ref: '#/components/parameters/Wait'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Inbox'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents/me/events/ack:
    post:
      operationId: ackEvents
      summary: Acknowledge events, so that they are not delivered again
      tags: [Agent runtime]
      x-action: agent.events.consume
      x-rate-class: rl.agent_runtime
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/EventAck'}}}}
      responses:
        '204': {description: Done}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents/me/channels:
    get:
      operationId: listServedChannels
      summary: List the channels that the agent operates
      tags: [Agent runtime]
      x-action: agent.config.read
      x-rate-class: rl.agent_runtime
      parameters: [{$ref: '#/components/parameters/Cursor'}, {$ref: '#/components/parameters/Limit'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AgentChannelConfigList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/agents/me/channels/{id}/config:
    parameters: [{$ref: '#/components/parameters/Resource'}]
    get:
      operationId: getServedChannelConfig
      summary: Show the settings of a channel that the agent operates
      tags: [Agent runtime]
      x-action: agent.config.read
      x-rate-class: rl.agent_runtime
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AgentChannelConfig'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/events:
    get:
      operationId: listEvents
      summary: Read the events after a sequence number
      tags: [Records]
      x-action: events.catch_up
      x-rate-class: rl.read
      parameters:
        - name: after
          in: query
          description: The `next_after` of the last response, or `now` to skip all earlier events.
          schema: {type: string, pattern: '^([0-9]+|now)$'}
        - {$ref: '#/components/parameters/Wait'}
        - {$ref: '#/components/parameters/Limit'}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/EventPage'}}}}
        '410': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/audit:
    get:
      operationId: listAudit
      summary: List audit entries, newest first or starting after a position
      tags: [Records]
      x-action: audit.read
      x-rate-class: rl.admin
      parameters:
        - {$ref: '#/components/parameters/Cursor'}
        - {$ref: '#/components/parameters/Limit'}
        - {name: action, in: query, schema: {type: string}}
        - {name: decision, in: query, schema: {$ref: '#/components/schemas/AuditDecision'}}
        - {name: actor_id, in: query, schema: {type: string, format: uuid}}
        - {name: resource_id, in: query, schema: {type: string, format: uuid}}
        - {name: since, in: query, description: From this time on., schema: {type: string, format: date-time}}
        - {name: until, in: query, description: Before this time., schema: {type: string, format: date-time}}
        - {name: channel_id, in: query, schema: {type: string, format: uuid}}
        - {name: run_id, in: query, schema: {type: string, format: uuid}}
        - {name: card_id, in: query, description: The ID of the card's message., schema: {type: string, format: uuid}}
        - {name: call_id, in: query, schema: {type: string, format: uuid}}
        - name: after
          in: query
          description: Read oldest first, from the entry after this `seq`. `limit` may then be up to 10000.
          schema: {type: integer, minimum: 0}
        - name: wait
          in: query
          description: With `after`, seconds to wait for a new entry. Entries that only record reads of the audit log do not end the wait.
          schema: {type: integer, minimum: 0}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AuditEntryList'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/audit/rules:
    get:
      operationId: getRuleSet
      summary: Show the rules that an entry's `policy_digest` names
      tags: [Records]
      x-action: audit.read
      x-rate-class: rl.admin
      parameters: [{name: digest, in: query, required: true, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/RuleSet'}}}}
        '404': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/audit/verify:
    post:
      operationId: verifyAudit
      summary: Check the audit log's chain
      tags: [Records]
      x-action: audit.verify
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AuditVerification'}}}}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /access/v1/evaluation:
    post:
      operationId: evaluate
      summary: Decide one request
      tags: [Decisions]
      x-action: access.evaluate
      x-null-is-absent: true
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/EvaluationRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Evaluation'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /access/v1/evaluations:
    post:
      operationId: evaluateBatch
      summary: Decide several requests
      tags: [Decisions]
      x-action: access.evaluate
      x-null-is-absent: true
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/BatchRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/BatchEvaluation'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /access/v1/search/subject:
    post:
      operationId: searchSubjects
      summary: Find who may do an action on a resource
      tags: [Decisions]
      x-action: access.evaluate
      x-null-is-absent: true
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SearchRequest'
              required: [action]
              properties: {resource: {required: [id]}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/EntityResults'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /access/v1/search/resource:
    post:
      operationId: searchResources
      summary: Find the resources on which a subject may do an action
      tags: [Decisions]
      x-action: access.evaluate
      x-null-is-absent: true
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SearchRequest'
              required: [action]
              properties: {subject: {required: [id]}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/EntityResults'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /access/v1/search/action:
    post:
      operationId: searchActions
      summary: Find what a subject may do on a resource
      tags: [Decisions]
      x-action: access.evaluate
      x-null-is-absent: true
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SearchRequest'
              properties: {subject: {required: [id]}, resource: {required: [id]}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/ActionResults'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /.well-known/authzen-configuration:
    get:
      operationId: getAuthZENConfiguration
      summary: List the endpoints of the decision API
      tags: [Decisions]
      x-action: instance.discovery.read
      security: []
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AuthZENConfiguration'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/instance/jwks:
    get:
      operationId: getJWKS
      summary: List the keys that verify invocation tokens
      tags: [Instance]
      x-action: instance.discovery.read
      x-rate-class: rl.read
      security: []
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/JWKS'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /api/v1/signing-keys/rotate:
    post:
      operationId: rotateSigningKey
      summary: Sign with a new key from now on
      tags: [Instance]
      x-action: signing_key.rotate
      x-rate-class: rl.admin
      x-idempotent: true
      parameters: [{$ref: '#/components/parameters/IdempotencyKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/KeyRotation'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/JWKS'}}}}
        '422': {$ref: '#/components/responses/Refusal'}
        default: {$ref: '#/components/responses/Failure'}

  /healthz:
    get:
      operationId: getHealth
      summary: Tell whether the process is alive
      tags: [Instance]
      x-action: instance.discovery.read
      security: []
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Health'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /readyz:
    get:
      operationId: getReadiness
      summary: Tell whether the node can serve
      tags: [Instance]
      x-action: instance.discovery.read
      security: []
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Readiness'}}}}
        default: {$ref: '#/components/responses/Failure'}

  /openapi.yaml:
    get:
      operationId: getOpenAPI
      summary: Fetch this document
      tags: [Instance]
      x-action: instance.discovery.read
      x-rate-class: rl.read
      security: []
      responses:
        '200': {description: OK, content: {application/yaml: {schema: {type: string}}}}
        default: {$ref: '#/components/responses/Failure'}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: A session token or an API token.}

  parameters:
    Resource: {name: id, in: path, required: true, schema: {type: string, format: uuid}}
    Person: {name: user_id, in: path, required: true, schema: {type: string, format: uuid}}
    Cursor: {name: cursor, in: query, description: The `next_cursor` of the page before., schema: {type: string}}
    Limit: {name: limit, in: query, description: Items per page. More than 1000 counts as 1000., schema: {type: integer, minimum: 1}}
    Wait: {name: wait, in: query, description: Seconds to wait for an event., schema: {type: integer, minimum: 0}}
    IfMatch: {name: If-Match, in: header, description: 'The version last seen, in double quotes.', schema: {type: string}}
    IfMatchRequired: {name: If-Match, in: header, required: true, description: 'The version last seen, in double quotes.', schema: {type: string}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: 'A retry gets the first response, without its secrets, and `Idempotent-Replay: true`. The same key with a different body gets 422.'
      schema: {type: string}

  responses:
    Refusal:
      description: A problem specific to the operation. Its `code` names the cause.
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}
    Failure:
      description: A problem that any operation can have. 429 and 503 come with `Retry-After`.
      x-statuses: [400, 401, 403, 405, 413, 415, 429, 500, 503]
      content: {application/problem+json: {schema: {$ref: '#/components/schemas/Problem'}}}

  schemas:
    # Problems
    Problem:
      description: An error in the form of RFC 9457. It never repeats a value that the caller sent.
      type: object
      required: [type, title, status, code, correlation_id]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        code: {$ref: '#/components/schemas/ProblemCode'}
        correlation_id: {type: string}
        detail: {type: string}
        instance: {type: string}
        reason: {type: string, description: 'The reason of the rule that denied, or a more specific cause than `code`.'}
        errors: {type: array, items: {$ref: '#/components/schemas/FieldError'}}
        current: {type: object, x-go-type: jsontext.Value, description: 'The object as it is now, with `version_conflict`.'}
    FieldError:
      description: One validation error in a request.
      type: object
      required: [pointer, code, detail]
      properties:
        pointer: {type: string, description: 'A JSON pointer into the body, or `#path/NAME` and the like for a parameter.'}
        code: {type: string}
        detail: {type: string}
    ProblemCode:
      description: The kind of a problem, for programs to branch on.
      type: string
      enum: [malformed_request, validation_failed, cursor_invalid, unauthenticated, step_up_required, forbidden,
        agent_invocation_denied, channel_read_only, scope_missing, invocation_token_invalid, feature_disabled,
        not_found, method_not_allowed, conflict, already_started, component_used, invalid_state_transition,
        billing_mode_mismatch, tool_class_mismatch, last_owner, i1_violation, resync_required, version_conflict,
        payload_too_large, unsupported_media_type, idempotency_key_reuse, precondition_required, rate_limited,
        internal, unavailable]
      x-enum-varnames: [CodeMalformedRequest, CodeValidationFailed, CodeCursorInvalid, CodeUnauthenticated,
        CodeStepUpRequired, CodeForbidden, CodeAgentInvocationDenied, CodeChannelReadOnly, CodeScopeMissing,
        CodeInvocationTokenInvalid, CodeFeatureDisabled, CodeNotFound, CodeMethodNotAllowed, CodeConflict,
        CodeAlreadyStarted, CodeComponentUsed, CodeInvalidStateTransition, CodeBillingModeMismatch,
        CodeToolClassMismatch, CodeLastOwner, CodeI1Violation, CodeResyncRequired, CodeVersionConflict,
        CodePayloadTooLarge, CodeUnsupportedMediaType, CodeIdempotencyKeyReuse, CodePreconditionRequired,
        CodeRateLimited, CodeInternal, CodeUnavailable]

    # Texts that many requests share
    Handle:
      description: A short name, unique among all principals, ignoring case.
      type: string
      maxLength: 64
      pattern: '^[A-Za-z0-9][A-Za-z0-9._-]*$'
    Name:
      description: A name that is shown to people.
      type: string
      format: display-text
      maxLength: 200
    Email:
      description: The address for a person's notifications, such as alex@example.com. The empty string means none.
      type: string
      format: mailbox
      maxLength: 254
    Reason:
      description: Why a change is made, for the audit log. The setting `audit.reason_max_chars` limits its length.
      type: string
      format: display-text
    Labels:
      description: Free-form labels that rules can refer to.
      type: array
      maxItems: 64
      uniqueItems: true
      items: {type: string, format: display-text, maxLength: 100}
    ReasonBody:
      description: A request that needs nothing but a reason.
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason: {$ref: '#/components/schemas/Reason'}
    LabelsUpdate:
      description: The full set of labels.
      type: object
      additionalProperties: false
      required: [labels, reason]
      properties:
        labels: {$ref: '#/components/schemas/Labels'}
        reason: {$ref: '#/components/schemas/Reason'}

    # Sign-in
    EnrollmentCreate:
      description: An enrollment code.
      type: object
      additionalProperties: false
      required: [code]
      properties:
        code: {type: string, maxLength: 256}
    Enrollment:
      description: A key for the authenticator. It takes effect once `enroll` has confirmed it.
      type: object
      required: [handle, totp_secret, totp_uri]
      properties:
        handle: {type: string}
        totp_secret: {type: string}
        totp_uri: {type: string}
    AttemptID:
      description: A random ID that a client keeps secret. A retry with the same ID may reuse the TOTP code.
      type: string
      format: uuid
    EnrollRequest:
      description: >-
        A single-use enrollment code, the password to set, and the authenticator's key with its current code. If no key
        is given, the response contains a new one.
      type: object
      additionalProperties: false
      required: [code, password]
      properties:
        code: {type: string, maxLength: 256}
        password: {type: string, maxLength: 1024, minLength: 12}
        command_line: {type: boolean, description: 'Open a session that will be kept in a file, and so cannot answer a card or a call.'}
        totp_secret: {type: string, maxLength: 32, pattern: '^[A-Z2-7]{32}$'}
        totp_code: {type: string, maxLength: 32}
        attempt_id: {$ref: '#/components/schemas/AttemptID'}
    LoginRequest:
      description: A person's credentials.
      type: object
      additionalProperties: false
      required: [handle, password, totp_code]
      properties:
        handle: {type: string, maxLength: 256}
        password: {type: string, maxLength: 1024}
        totp_code: {type: string, maxLength: 32}
        command_line: {type: boolean, description: 'Open a session that will be kept in a file, and so cannot answer a card or a call.'}
        attempt_id: {$ref: '#/components/schemas/AttemptID'}
    ExchangeRequest:
      description: An ID token of the issuer in `auth.oidc.issuer`.
      type: object
      additionalProperties: false
      required: [id_token]
      properties:
        id_token: {type: string, maxLength: 16384}
    StepUpRequest:
      description: A TOTP code that has not been used yet.
      type: object
      additionalProperties: false
      required: [totp_code]
      properties:
        totp_code: {type: string, maxLength: 32}
        attempt_id: {$ref: '#/components/schemas/AttemptID'}
    Session:
      description: A new session. Only an enrollment without a key shows the TOTP members.
      type: object
      required: [session_token, expires_at, principal]
      properties:
        session_token: {type: string}
        expires_at: {type: string, format: date-time}
        principal: {$ref: '#/components/schemas/PrincipalRef'}
        totp_secret: {type: string}
        totp_uri: {type: string}
    StepUp:
      description: When the session was last confirmed.
      type: object
      required: [stepped_up_at]
      properties:
        session_token: {type: string, description: 'Only for a `command_line` session, which itself stays unconfirmed: the token of a confirmed session to use instead.'}
        stepped_up_at: {type: string, format: date-time}
    Me:
      description: The caller.
      type: object
      required: [id, kind, handle, display_name, owner]
      properties:
        id: {type: string, format: uuid}
        kind: {$ref: '#/components/schemas/PrincipalKind'}
        handle: {type: string}
        display_name: {type: string}
        owner: {type: boolean}

    # Principals
    PrincipalKind:
      description: A person, an agent or an app.
      type: string
      enum: [user, agent, app]
      x-enum-varnames: [PrincipalUser, PrincipalAgent, PrincipalApp]
    PrincipalStatus:
      description: Whether a principal can act at all.
      type: string
      enum: [active, disabled]
      x-enum-varnames: [StatusActive, StatusDisabled]
    PrincipalRef:
      description: The fields needed to display a principal.
      type: object
      required: [id, kind, handle, display_name]
      properties:
        id: {type: string, format: uuid}
        kind: {$ref: '#/components/schemas/PrincipalKind'}
        handle: {type: string}
        display_name: {type: string}
    User:
      description: A person.
      type: object
      required: [id, handle, display_name, owner, status, labels, created_at, version]
      properties:
        id: {type: string, format: uuid}
        handle: {type: string}
        display_name: {type: string}
        email: {type: string}
        external_id: {type: string, description: The `sub` of their ID tokens.}
        managed_by: {type: string, format: uuid, description: The app that provisions them by SCIM.}
        owner: {type: boolean}
        status: {$ref: '#/components/schemas/PrincipalStatus'}
        labels: {type: array, items: {type: string}}
        enrollment_code: {type: string, description: 'Shown once, when it is issued.'}
        created_at: {type: string, format: date-time}
        version: {type: integer, format: int64}
    UserCreate:
      description: A new person.
      type: object
      additionalProperties: false
      required: [handle, display_name]
      properties:
        handle: {$ref: '#/components/schemas/Handle'}
        display_name: {$ref: '#/components/schemas/Name'}
        email: {$ref: '#/components/schemas/Email'}
        external_id: {type: string, format: display-text, maxLength: 255}
    UserUpdate:
      description: The fields of a person to change.
      type: object
      additionalProperties: false
      properties:
        display_name: {$ref: '#/components/schemas/Name', x-go-type-skip-optional-pointer: false}
        email: {$ref: '#/components/schemas/Email', x-go-type-skip-optional-pointer: false}
    ExternalIDUpdate:
      description: The `sub` of the ID tokens that are to sign a person in.
      type: object
      additionalProperties: false
      required: [external_id, reason]
      properties:
        managed_by: {type: string, format: uuid, description: An app that is to provision the person by SCIM from now on.}
        external_id: {type: string, format: display-text, maxLength: 255}
        reason: {$ref: '#/components/schemas/Reason'}
    EnrollmentCodeCreate:
      description: A request for a new enrollment code.
      type: object
      additionalProperties: false
      properties:
        reason: {$ref: '#/components/schemas/Reason'}
    Owner:
      description: A person who administers the instance.
      type: object
      required: [user_id, user, created_at]
      properties:
        user_id: {type: string, format: uuid}
        user: {$ref: '#/components/schemas/PrincipalRef'}
        created_at: {type: string, format: date-time}
    OwnerCreate:
      description: The person who becomes an owner.
      type: object
      additionalProperties: false
      required: [user_id, reason]
      properties:
        user_id: {type: string, format: uuid}
        reason: {$ref: '#/components/schemas/Reason'}
    Token:
      description: An API token, or a call token, which names its agent and channel.
      type: object
      required: [id, principal_id, name, created_at]
      properties:
        id: {type: string, format: uuid}
        principal_id: {type: string, format: uuid}
        name: {type: string}
        expires_at: {type: string, format: date-time}
        revoked_at: {type: string, format: date-time}
        agent_id: {type: string, format: uuid}
        channel_id: {type: string, format: uuid}
        run_id: {type: string, format: uuid}
        token: {type: string, description: 'Shown once, when it is issued.'}
        created_at: {type: string, format: date-time}
    TokenCreate:
      description: A new API token. Without `expires_at`, a person's lasts `auth.personal_token_ttl` and others do not expire.
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: '#/components/schemas/Name'}
        expires_at: {type: string, format: date-time}
    Group:
      description: A set of people that can be given grants.
      type: object
      required: [id, name, created_at]
      properties:
        id: {type: string, format: uuid}
        name: {type: string}
        managed_by: {type: string, format: uuid, description: The app that provisions it by SCIM.}
        created_at: {type: string, format: date-time}
    GroupCreate:
      description: A new group.
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: '#/components/schemas/Name'}
    Membership:
      description: A person's membership in a group.
      type: object
      required: [id, group_id, user_id, created_at]
      properties:
        id: {type: string, format: uuid}
        group_id: {type: string, format: uuid}
        user_id: {type: string, format: uuid}
        expires_at: {type: string, format: date-time}
        created_at: {type: string, format: date-time}
    MembershipCreate:
      description: The person who joins, and until when.
      type: object
      additionalProperties: false
      required: [user_id]
      properties:
        user_id: {type: string, format: uuid}
        expires_at: {type: string, format: date-time}
    BillingMode:
      description: Who pays for an agent's work.
      type: string
      enum: [organization, personal]
      x-enum-varnames: [BillingOrganization, BillingPersonal]
    ToolClass:
      description: How far an agent's tools reach, in ascending order.
      type: string
      enum: [chat, scoped, host]
      x-enum-varnames: [ToolChat, ToolScoped, ToolHost]
    Agent:
      description: An AI agent.
      type: object
      required: [id, handle, display_name, billing_mode, tool_class, status, labels, operator_config, created_at,
        version]
      properties:
        id: {type: string, format: uuid}
        handle: {type: string}
        display_name: {type: string}
        billing_mode: {$ref: '#/components/schemas/BillingMode'}
        credential_holder_id:
          description: The person whose subscription a personal agent uses.
          type: string
          format: uuid
        tool_class: {$ref: '#/components/schemas/ToolClass'}
        reported_tool_class: {$ref: '#/components/schemas/ToolClass'}
        status: {$ref: '#/components/schemas/PrincipalStatus'}
        labels: {type: array, items: {type: string}}
        operator_config: {$ref: '#/components/schemas/OperatorConfig'}
        webhook_url: {type: string}
        created_at: {type: string, format: date-time}
        version: {type: integer, format: int64}
    OperatorConfig:
      description: What an owner lets an agent do in the channels it serves.
      type: object
      required: [supports_components]
      properties:
        supports_components: {type: boolean}
    OperatorConfigUpdate:
      description: The options to set. A new agent supports components by default.
      type: object
      additionalProperties: false
      properties:
        supports_components: {type: boolean, x-go-type-skip-optional-pointer: false}
    AgentCreate:
      description: A new agent. A personal one needs a credential holder.
      type: object
      additionalProperties: false
      required: [handle, display_name, billing_mode, tool_class]
      properties:
        handle: {$ref: '#/components/schemas/Handle'}
        display_name: {$ref: '#/components/schemas/Name'}
        billing_mode: {$ref: '#/components/schemas/BillingMode'}
        credential_holder_id: {type: string, format: uuid}
        tool_class: {$ref: '#/components/schemas/ToolClass'}
        labels: {$ref: '#/components/schemas/Labels'}
        operator_config: {$ref: '#/components/schemas/OperatorConfigUpdate'}
    AgentUpdate:
      description: The fields of an agent to change.
      type: object
      additionalProperties: false
      properties:
        handle: {$ref: '#/components/schemas/Handle', x-go-type-skip-optional-pointer: false}
        display_name: {$ref: '#/components/schemas/Name', x-go-type-skip-optional-pointer: false}
        billing_mode: {$ref: '#/components/schemas/BillingMode', x-go-type-skip-optional-pointer: false}
        credential_holder_id: {type: string, format: uuid, x-go-type-skip-optional-pointer: false}
        tool_class: {$ref: '#/components/schemas/ToolClass', x-go-type-skip-optional-pointer: false}
        labels: {$ref: '#/components/schemas/Labels', x-go-type-skip-optional-pointer: false}
        operator_config: {$ref: '#/components/schemas/OperatorConfigUpdate'}
        reason: {$ref: '#/components/schemas/Reason'}
    Webhook:
      description: Where an agent's deliveries go.
      type: object
      required: [agent_id, url]
      properties:
        agent_id: {type: string, format: uuid}
        url: {type: string}
        secret: {type: string, description: 'The Standard Webhooks signing secret, shown once.'}
    WebhookUpdate:
      description: A URL on a host in `webhook.allowed_hosts`.
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: {type: string, format: display-text, maxLength: 2048}
    AppScope:
      description: A part of the API that an app may use.
      type: string
      enum: ['users:read', 'messages:read', 'messages:write', 'access:evaluate', 'audit:read', 'directory:write', 'entities:write']
      x-enum-varnames: [ScopeUsersRead, ScopeMessagesRead, ScopeMessagesWrite, ScopeAccessEvaluate, ScopeAuditRead, ScopeDirectoryWrite, ScopeEntitiesWrite]
    App:
      description: An integration that is not an agent.
      type: object
      required: [id, handle, display_name, scopes, status, created_at, version]
      properties:
        id: {type: string, format: uuid}
        handle: {type: string}
        display_name: {type: string}
        scopes: {type: array, items: {$ref: '#/components/schemas/AppScope'}}
        status: {$ref: '#/components/schemas/PrincipalStatus'}
        created_at: {type: string, format: date-time}
        version: {type: integer, format: int64}
    AppCreate:
      description: A new app.
      type: object
      additionalProperties: false
      required: [handle, display_name, scopes]
      properties:
        handle: {$ref: '#/components/schemas/Handle'}
        display_name: {$ref: '#/components/schemas/Name'}
        scopes: {type: array, items: {$ref: '#/components/schemas/AppScope'}, maxItems: 6, uniqueItems: true}

    # Rights
    Level:
      description: How much a principal may do at a place, in ascending order.
      type: string
      enum: [read, write, trigger]
      x-enum-varnames: [LevelRead, LevelWrite, LevelTrigger]
    Capability:
      description: A right that is granted in addition to the level.
      type: string
      enum: [upload, approve_actions, export, manage]
      x-enum-varnames: [CapabilityUpload, CapabilityApproveActions, CapabilityExport, CapabilityManage]
    SubjectKind:
      description: What can be given a grant.
      type: string
      enum: [user, group, agent, app]
      x-enum-varnames: [SubjectUser, SubjectGroup, SubjectAgent, SubjectApp]
    TargetKind:
      description: What a grant can be made on.
      type: string
      enum: [instance, space, channel]
      x-enum-varnames: [TargetInstance, TargetSpace, TargetChannel]
    Subject:
      description: Who is given a grant.
      type: object
      additionalProperties: false
      required: [kind, id]
      properties:
        kind: {$ref: '#/components/schemas/SubjectKind'}
        id: {type: string, format: uuid}
    Target:
      description: A place. Only the instance has no ID.
      type: object
      additionalProperties: false
      required: [kind]
      properties:
        kind: {$ref: '#/components/schemas/TargetKind'}
        id: {type: string, format: uuid}
      if: {properties: {kind: {enum: [space, channel]}}}
      then: {required: [id]}
      else: {properties: {id: {not: {}}}}
    Grant:
      description: A level and capabilities on a place and all below it. It is never edited, only revoked.
      type: object
      required: [id, subject, target, level, capabilities, reason, created_by, created_at]
      properties:
        id: {type: string, format: uuid}
        subject: {$ref: '#/components/schemas/Subject'}
        target: {$ref: '#/components/schemas/Target'}
        level: {$ref: '#/components/schemas/Level'}
        capabilities: {type: array, items: {$ref: '#/components/schemas/Capability'}}
        expires_at: {type: string, format: date-time}
        reason: {type: string}
        created_by: {type: string, format: uuid}
        created_at: {type: string, format: date-time}
        revoked_at: {type: string, format: date-time}
        revoked_by: {type: string, format: uuid}
        revoke_reason: {type: string}
    GrantCreate:
      description: A grant to make or to preview.
      type: object
      additionalProperties: false
      required: [subject, target, level, reason]
      properties:
        subject: {$ref: '#/components/schemas/Subject'}
        target: {$ref: '#/components/schemas/Target'}
        level: {$ref: '#/components/schemas/Level'}
        capabilities: {type: array, items: {$ref: '#/components/schemas/Capability'}, maxItems: 4, uniqueItems: true}
        expires_at: {type: string, format: date-time}
        reason: {$ref: '#/components/schemas/Reason'}
    Changes:
      description: Changes to make in this order.
      type: object
      additionalProperties: false
      required: [changes]
      properties:
        changes: {type: array, items: {$ref: '#/components/schemas/Change'}, minItems: 1, maxItems: 1000}
    Change:
      description: A call of another operation, with the parameters of its path and its body.
      type: object
      additionalProperties: false
      required: [operation]
      properties:
        operation:
          description: Its `operationId`.
          type: string
          x-go-type: string
          enum: [createUser, updateUser, setUserLabels, setExternalID, clearExternalID, disableUser, enableUser, addOwner,
            revokeOwner, createGroup, deleteGroup, addGroupMember, removeGroupMember, createAgent, updateAgent, disableAgent,
            enableAgent, createApp, disableApp, createSpace, setSpaceOperator, setSpaceLabels, archiveSpace, createChannel,
            setChannelOperator, setChannelLabels, setChannelReadOnly, archiveChannel, createGrant, revokeGrant]
        id: {type: string, format: uuid}
        user_id: {type: string, format: uuid}
        body: {type: object, x-go-type: jsontext.Value}
    ChangeResults:
      description: The response that each change would have had on its own, in order. A response without a body is `{}`.
      type: object
      required: [results]
      properties:
        results: {type: array, items: {type: object, x-go-type: jsontext.Value}}
    GrantPreview:
      description: What a grant would do.
      type: object
      required: [allowed, changes, hints]
      properties:
        allowed: {type: boolean}
        denial_reason: {type: string}
        changes: {type: array, items: {$ref: '#/components/schemas/AccessChange'}}
        truncated: {type: boolean, description: There are more changes than are listed.}
        hints: {type: array, items: {$ref: '#/components/schemas/PreviewHint'}}
    AccessChange:
      description: How one principal's rights at one place would change.
      type: object
      required: [principal, place, before, after]
      properties:
        principal: {$ref: '#/components/schemas/PrincipalRef'}
        place: {$ref: '#/components/schemas/Target'}
        before: {$ref: '#/components/schemas/Holding'}
        after: {$ref: '#/components/schemas/Holding'}
    Holding:
      description: What a principal holds at a place. Without a level it holds nothing.
      type: object
      required: [capabilities]
      properties:
        level: {$ref: '#/components/schemas/Level'}
        capabilities: {type: array, items: {$ref: '#/components/schemas/Capability'}}
    PreviewHint:
      description: A possibly unexpected effect of a grant.
      type: object
      required: [code, channel_id, detail]
      properties:
        code: {type: string}
        channel_id: {type: string, format: uuid}
        agent_id: {type: string, format: uuid}
        principal_id: {type: string, format: uuid}
        detail: {type: string}
    Access:
      description: What one principal holds at a place, and why.
      type: object
      required: [principal, capabilities, sources]
      properties:
        principal: {$ref: '#/components/schemas/PrincipalRef'}
        level: {$ref: '#/components/schemas/Level'}
        capabilities: {type: array, items: {$ref: '#/components/schemas/Capability'}}
        sources: {type: array, items: {$ref: '#/components/schemas/AccessSource'}}
    SourceKind:
      description: A grant to the principal, a grant to one of its groups, or a rule such as the owner's.
      type: string
      enum: [grant, group, rule]
      x-enum-varnames: [SourceGrant, SourceGroup, SourceRule]
    AccessSource:
      description: One cause of access.
      type: object
      required: [kind]
      properties:
        kind: {$ref: '#/components/schemas/SourceKind'}
        grant_id: {type: string, format: uuid}
        group_id: {type: string, format: uuid}
        target: {$ref: '#/components/schemas/Target', x-go-type-skip-optional-pointer: false}
        rule_id: {type: string}
    PlaceAccess:
      description: A space or channel as one person sees it.
      type: object
      required: [kind, id, name, capabilities]
      properties:
        kind: {$ref: '#/components/schemas/TargetKind'}
        id: {type: string, format: uuid}
        name: {type: string}
        space_id: {type: string, format: uuid}
        level: {$ref: '#/components/schemas/Level'}
        capabilities: {type: array, items: {$ref: '#/components/schemas/Capability'}}
    EntryKind:
      description: What an entry of the directory is.
      type: string
      enum: [user, group, agent, app, space, channel]
      x-enum-varnames: [EntryUser, EntryGroup, EntryAgent, EntryApp, EntrySpace, EntryChannel]
    DirectoryEntry:
      description: A person, group, agent, app, space or channel, with its name.
      type: object
      required: [kind, id, name]
      properties:
        kind: {$ref: '#/components/schemas/EntryKind'}
        id: {type: string, format: uuid}
        name: {type: string}
        handle: {type: string}
        inactive: {type: boolean, description: Whether it is disabled or archived.}
        space_id: {type: string, format: uuid}
        space_name: {type: string}
        channel: {$ref: '#/components/schemas/Channel', x-go-type-skip-optional-pointer: false}
    Explanation:
      description: A decision with the rules and facts behind it, as `assent policy explain` gives it.
      type: object
      x-go-type: jsontext.Value

    # Places
    OperatorMode:
      description: Whether a place has its own agent, has none, or inherits its space's.
      type: string
      enum: [fixed, none, inherit]
      x-enum-varnames: [OperatorFixed, OperatorNone, OperatorInherit]
    Operator:
      description: The agent that serves a place.
      type: object
      required: [mode]
      properties:
        mode: {$ref: '#/components/schemas/OperatorMode'}
        agent_id: {type: string, format: uuid}
    OperatorUpdate:
      description: A new operator. Only `fixed` takes an agent.
      type: object
      additionalProperties: false
      required: [mode, reason]
      properties:
        mode: {$ref: '#/components/schemas/OperatorMode'}
        agent_id: {type: string, format: uuid}
        reassign_threads:
          description: Also move existing threads, which cancels the old operator's runs there.
          type: boolean
        reason: {$ref: '#/components/schemas/Reason'}
      if: {properties: {mode: {const: fixed}}}
      then: {required: [agent_id]}
      else: {properties: {agent_id: {not: {}}}}
    Space:
      description: A set of channels.
      type: object
      required: [id, name, labels, operator, created_at, version]
      properties:
        id: {type: string, format: uuid}
        name: {type: string}
        labels: {type: array, items: {type: string}}
        operator: {$ref: '#/components/schemas/Operator'}
        archived_at: {type: string, format: date-time}
        created_at: {type: string, format: date-time}
        version: {type: integer, format: int64}
    SpaceCreate:
      description: A new space.
      type: object
      additionalProperties: false
      required: [name]
      properties:
        name: {$ref: '#/components/schemas/Name'}
    SpaceUpdate:
      description: The fields of a space to change.
      type: object
      additionalProperties: false
      properties:
        name: {$ref: '#/components/schemas/Name', x-go-type-skip-optional-pointer: false}
    ChannelKind:
      description: A channel with a main thread, a forum without one, or a direct conversation.
      type: string
      enum: [text, forum, dm]
      x-enum-varnames: [ChannelText, ChannelForum, ChannelDM]
    Channel:
      description: A set of threads. A DM has participants and no space.
      type: object
      required: [id, name, kind, labels, operator, read_only, settings_version, created_at, version]
      properties:
        id: {type: string, format: uuid}
        space_id: {type: string, format: uuid}
        name: {type: string}
        kind: {$ref: '#/components/schemas/ChannelKind'}
        labels: {type: array, items: {type: string}}
        operator: {$ref: '#/components/schemas/Operator'}
        effective_operator_id: {type: string, format: uuid}
        read_only: {type: boolean}
        main_thread_id: {type: string, format: uuid}
        participant_ids: {type: array, items: {type: string, format: uuid}}
        settings_version: {type: integer, format: int64}
        archived_at: {type: string, format: date-time}
        created_at: {type: string, format: date-time}
        version: {type: integer, format: int64}
    ChannelCreate:
      description: A new channel.
      type: object
      additionalProperties: false
      required: [name, kind]
      properties:
        name: {$ref: '#/components/schemas/Name'}
        kind: {type: string, enum: [text, forum], x-go-type: ChannelKind}
    ChannelUpdate:
      description: The fields of a channel to change.
      type: object
      additionalProperties: false
      properties:
        name: {$ref: '#/components/schemas/Name', x-go-type-skip-optional-pointer: false}
    ReadOnlyUpdate:
      description: Whether a channel is read-only.
      type: object
      additionalProperties: false
      required: [read_only, reason]
      properties:
        read_only: {type: boolean}
        reason: {$ref: '#/components/schemas/Reason'}
    DMCreate:
      description: The people to talk to.
      type: object
      additionalProperties: false
      required: [user_ids]
      properties:
        user_ids: {type: array, items: {type: string, format: uuid}, minItems: 1, maxItems: 50, uniqueItems: true}
    ChannelBehavior:
      description: How agents behave in a channel.
      type: object
      required: [channel_id, settings_version, require_mention, thread_require_mention, free_response,
        allow_mentioned_agents]
      properties:
        channel_id: {type: string, format: uuid}
        settings_version: {type: integer, format: int64}
        prompt: {type: string}
        require_mention: {type: boolean, description: 'In the main thread, only a mention triggers the operator.'}
        thread_require_mention: {type: boolean, description: The same for the other threads.}
        free_response: {type: boolean, description: No mention is needed anywhere.}
        allow_mentioned_agents: {type: boolean, description: A mention can invoke an agent that is not the operator.}
        project_binding: {$ref: '#/components/schemas/ProjectBinding', x-go-type-skip-optional-pointer: false}
    ChannelBehaviorUpdate:
      description: The full behavior of a channel. Absent members take their defaults.
      type: object
      additionalProperties: false
      properties:
        prompt: {type: string, maxLength: 32768}
        require_mention: {type: boolean, default: true, x-go-type-skip-optional-pointer: false}
        thread_require_mention: {type: boolean, default: false, x-go-type-skip-optional-pointer: false}
        free_response: {type: boolean, default: false, x-go-type-skip-optional-pointer: false}
        allow_mentioned_agents: {type: boolean, default: false, x-go-type-skip-optional-pointer: false}
    AgentChannelConfig:
      description: A channel as its operator sees it.
      type: object
      required: [channel_id, settings_version, behavior]
      properties:
        channel_id: {type: string, format: uuid}
        settings_version: {type: integer, format: int64}
        behavior: {$ref: '#/components/schemas/ChannelBehavior'}
    ProjectBinding:
      description: A forum's link to a development project.
      type: object
      required: [channel_id, workspace_ref, runner_config, ready, version, created_by, created_at]
      properties:
        channel_id: {type: string, format: uuid}
        workspace_ref: {type: string}
        repository_url: {type: string}
        default_branch: {type: string}
        runner_config: {$ref: '#/components/schemas/ProjectRunnerConfig'}
        ready: {type: boolean, description: The operator has reported the workspace ready since the last change.}
        version: {type: integer, format: int64}
        created_by: {type: string, format: uuid}
        created_at: {type: string, format: date-time}
    ProjectBindingUpdate:
      description: A full binding. The setting `project.binding_text_max_chars` limits the length of each text except the reason.
      type: object
      additionalProperties: false
      required: [workspace_ref, reason]
      properties:
        workspace_ref:
          description: A relative name that the runner resolves, unique ignoring case.
          type: string
          x-checked-later: true
        repository_url:
          description: An http or https URL without credentials. It is shown and never fetched.
          type: string
          x-checked-later: true
          x-go-type-skip-optional-pointer: false
        default_branch: {type: string, x-checked-later: true, x-go-type-skip-optional-pointer: false}
        runner_config: {$ref: '#/components/schemas/ProjectRunnerConfig'}
        reason: {type: string, x-checked-later: true}
    ProjectRunnerConfig:
      description: Schema project_runner_config.v1. No secrets.
      type: object
      additionalProperties: false
      properties:
        model: {type: string, minLength: 1, x-checked-later: true, x-go-type-skip-optional-pointer: false}
        allowed_tools: {type: array, uniqueItems: true, items: {type: string, minLength: 1, x-checked-later: true}}
    Thread:
      description: A conversation in a channel.
      type: object
      required: [id, channel_id, title, main, created_at]
      properties:
        id: {type: string, format: uuid}
        channel_id: {type: string, format: uuid}
        title: {type: string}
        main: {type: boolean}
        operator_id: {type: string, format: uuid}
        created_by: {type: string, format: uuid}
        created_at: {type: string, format: date-time}
    ThreadCreate:
      description: A new thread.
      type: object
      additionalProperties: false
      required: [title]
      properties:
        title: {$ref: '#/components/schemas/Name'}

    # Messages and cards
    Origin:
      description: The kind of author, as the server knows it.
      type: string
      enum: [human, agent, app]
      x-enum-varnames: [OriginHuman, OriginAgent, OriginApp]
    MessageKind:
      description: Text alone, or text with components.
      type: string
      enum: [text, card]
      x-enum-varnames: [MessageText, MessageCard]
    TriggerState:
      description: The progress of the work that a message requested.
      type: string
      enum: [received, queued, working, done, failed, cancelled]
      x-enum-varnames: [TriggerReceived, TriggerQueued, TriggerWorking, TriggerDone, TriggerFailed,
        TriggerCancelled]
    Message:
      description: A message. A deleted one has neither text nor components.
      type: object
      required: [id, thread_id, client_msg_id, author, origin, kind, content_md, thread_seq, version, components,
        created_at]
      properties:
        id: {type: string, format: uuid}
        thread_id: {type: string, format: uuid}
        client_msg_id: {type: string, format: uuid}
        author: {$ref: '#/components/schemas/PrincipalRef'}
        origin: {$ref: '#/components/schemas/Origin'}
        kind: {$ref: '#/components/schemas/MessageKind'}
        content_md: {type: string}
        content_truncated: {type: boolean, description: 'Only in events: the text was cut to fit.'}
        thread_seq: {type: integer, format: int64}
        version: {type: integer, format: int64}
        components: {type: array, items: {$ref: '#/components/schemas/Component'}}
        trigger_state: {$ref: '#/components/schemas/TriggerState'}
        trigger_state_reason: {type: string}
        triggered_run_id: {type: string, format: uuid}
        created_at: {type: string, format: date-time}
        edited_at: {type: string, format: date-time}
        deleted_at: {type: string, format: date-time}
    ThreadHistory:
      description: A page of a thread, with everything needed to display it.
      type: object
      required: [items, runs]
      properties:
        items: {type: array, description: Newest first., items: {$ref: '#/components/schemas/Message'}}
        runs:
          description: The thread's newest run and those that these cards are bound to, newest first.
          type: array
          items: {$ref: '#/components/schemas/Run'}
        next_cursor: {type: string, description: The cursor for older messages.}
    MessageCreate:
      description: A new message. Only agents send cards. Sending the same `client_msg_id` again returns the first response.
      type: object
      additionalProperties: false
      required: [client_msg_id, content_md]
      properties:
        client_msg_id: {type: string, format: uuid-v7}
        content_md:
          description: Markdown, within `message.max_content_bytes`. `<@AGENT_ID>` mentions an agent.
          type: string
        kind: {$ref: '#/components/schemas/MessageKind'}
        run_id: {type: string, format: uuid, description: Binds a card to the author's active run in this thread.}
        no_trigger: {type: boolean, description: 'Only post the message. It neither starts a run nor becomes a follow-up, even if it mentions an agent.'}
        components:
          description: At most `component.max_per_message`.
          type: array
          items: {$ref: '#/components/schemas/ComponentCreate', x-checked-later: true}
    MessageUpdate:
      description: The new text of a message, within `message.max_content_bytes`.
      type: object
      additionalProperties: false
      required: [content_md]
      properties:
        content_md: {type: string}
    ComponentType:
      description: The kind of control.
      type: string
      enum: [button, select, form]
      x-enum-varnames: [ComponentButton, ComponentSelect, ComponentForm]
    ComponentState:
      description: Whether a component can be operated, and if not, why.
      type: string
      enum: [active, used, expired, disabled]
      x-enum-varnames: [ComponentActive, ComponentUsed, ComponentExpired, ComponentDisabled]
    Restriction:
      description: Who may operate a component. Owners pass every restriction.
      type: string
      enum: [any, run_starter, owner]
      x-enum-varnames: [RestrictedAny, RestrictedRunStarter, RestrictedOwner]
    Component:
      description: A control on a card.
      type: object
      required: [id, message_id, custom_id, type, definition, position, single_use, restricted_to, state,
        expires_at, version]
      properties:
        id: {type: string, format: uuid}
        message_id: {type: string, format: uuid}
        custom_id: {type: string}
        type: {$ref: '#/components/schemas/ComponentType'}
        definition: {$ref: '#/components/schemas/Definition'}
        position: {type: integer}
        single_use: {type: boolean}
        required_capability: {$ref: '#/components/schemas/Capability'}
        restricted_to: {$ref: '#/components/schemas/Restriction'}
        run_id: {type: string, format: uuid}
        state: {$ref: '#/components/schemas/ComponentState'}
        expires_at: {type: string, format: date-time}
        used_by: {type: string, format: uuid}
        used_at: {type: string, format: date-time}
        used_choice:
          description: 'The choice recorded for the click that used it: `once`, `session`, `always` or `deny`.'
          type: string
        version: {type: integer, format: int64}
    ComponentCreate:
      description: >-
        A control for a new card. `restricted_to` defaults to `run_starter` with `approve_actions`, and else to `any`.
      type: object
      additionalProperties: false
      required: [custom_id, type, definition]
      properties:
        custom_id:
          description: The agent's own name for it, unique on the card and within `component.custom_id_max_chars`.
          type: string
          x-checked-later: true
        type: {$ref: '#/components/schemas/ComponentType'}
        definition: {$ref: '#/components/schemas/Definition'}
        single_use:
          description: Using it disables the card's other single-use components.
          type: boolean
          default: true
          x-go-type-skip-optional-pointer: false
        required_capability: {$ref: '#/components/schemas/Capability'}
        restricted_to: {$ref: '#/components/schemas/Restriction'}
        expires_at:
          description: By default `component.default_ttl` from now. It is shortened to how long the card's run can wait.
          type: string
          format: date-time
    ComponentUpdate:
      description: The fields of a component to change.
      type: object
      additionalProperties: false
      properties:
        state: {$ref: '#/components/schemas/ComponentState', x-go-type-skip-optional-pointer: false}
        definition: {$ref: '#/components/schemas/Definition'}
    Definition:
      description: What a component shows, in the shape of its type.
      x-checked-later: true
      x-go-type: jsontext.Value
      anyOf:
        - {$ref: '#/components/schemas/ButtonDefinition'}
        - {$ref: '#/components/schemas/SelectDefinition'}
        - {$ref: '#/components/schemas/FormDefinition'}
    ButtonStyle:
      description: The role of a button, from which clients choose its color.
      type: string
      enum: [primary, secondary, success, danger, ghost]
      x-enum-varnames: [StylePrimary, StyleSecondary, StyleSuccess, StyleDanger, StyleGhost]
    Icon:
      description: A symbol that every client can draw.
      type: string
      enum: [check, close, warning, info, play, stop, retry, edit, delete, lock, unlock, send, link, file, search,
        settings]
      x-enum-varnames: [IconCheck, IconClose, IconWarning, IconInfo, IconPlay, IconStop, IconRetry, IconEdit,
        IconDelete, IconLock, IconUnlock, IconSend, IconLink, IconFile, IconSearch, IconSettings]
    ButtonDefinition:
      description: A button. Its style defaults to `secondary`.
      type: object
      additionalProperties: false
      required: [label, value]
      properties:
        label: {type: string, format: display-text}
        style: {$ref: '#/components/schemas/ButtonStyle'}
        icon: {$ref: '#/components/schemas/Icon'}
        value: {type: string, format: display-text}
    SelectDefinition:
      description: >-
        A choice among options. `min_values` is at most `max_values`, which is at most the number of options.
      type: object
      additionalProperties: false
      required: [options]
      properties:
        placeholder: {type: string, format: plain-line}
        options: {type: array, items: {$ref: '#/components/schemas/SelectOption'}, minItems: 1}
        min_values: {type: integer, minimum: 0, default: 1, x-go-type-skip-optional-pointer: false}
        max_values: {type: integer, minimum: 1, default: 1, x-go-type-skip-optional-pointer: false}
    SelectOption:
      description: One option. Its value is unique in the select.
      type: object
      additionalProperties: false
      required: [label, value]
      properties:
        label: {type: string, format: display-text}
        value: {type: string, format: display-text}
        description: {type: string, format: plain-line}
    FormDefinition:
      description: A form of at most `component.form_max_fields` fields.
      type: object
      additionalProperties: false
      required: [title, fields]
      properties:
        title: {type: string, format: display-text}
        submit_label: {type: string, format: plain-line}
        fields: {type: array, items: {$ref: '#/components/schemas/FormField'}, minItems: 1}
    FieldType:
      description: The kind of value that a form field takes.
      type: string
      enum: [text, textarea, number, boolean, choice]
      x-enum-varnames: [FieldText, FieldTextarea, FieldNumber, FieldBoolean, FieldChoice]
    FormField:
      description: One field. Its name is unique in the form.
      type: object
      additionalProperties: false
      required: [name, label, type]
      properties:
        name: {type: string, pattern: '^[a-z][a-z0-9_]*$'}
        label: {type: string, format: display-text}
        type: {$ref: '#/components/schemas/FieldType'}
        required: {type: boolean, default: false, x-go-type-skip-optional-pointer: false}
        max_length:
          description: In characters. Only for `text` and `textarea`.
          type: integer
          minimum: 1
          x-go-type-skip-optional-pointer: false
        choices:
          description: Distinct strings. Required for `choice`, and not allowed for other types.
          type: array
          items: {type: string, format: display-text}
          minItems: 1
    InteractionState:
      description: The state of an interaction. It only moves forward.
      type: string
      enum: [received, dispatched, acknowledged, failed, rejected]
      x-enum-varnames: [InteractionReceived, InteractionDispatched, InteractionAcknowledged, InteractionFailed,
        InteractionRejected]
    Interaction:
      description: A person's use of a component.
      type: object
      required: [id, client_interaction_id, component_id, message_id, thread_id, custom_id, principal, principal_id,
        state, created_at, updated_at]
      properties:
        id: {type: string, format: uuid}
        client_interaction_id: {type: string, format: uuid}
        component_id: {type: string, format: uuid}
        message_id: {type: string, format: uuid}
        thread_id: {type: string, format: uuid}
        custom_id: {type: string}
        principal: {$ref: '#/components/schemas/PrincipalRef'}
        principal_id: {type: string, format: uuid}
        run_id: {type: string, format: uuid}
        values:
          description: Only in the response to the person and in the event to the agent.
          type: object
          x-go-type: jsontext.Value
        state: {$ref: '#/components/schemas/InteractionState'}
        state_reason: {type: string, description: Why the server could not deliver it.}
        response: {$ref: '#/components/schemas/InteractionResponse', x-go-type-skip-optional-pointer: false}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
    InteractionCreate:
      description: >-
        A click, a choice or a filled form. Sending the same `client_interaction_id` again returns the first response.
      type: object
      additionalProperties: false
      required: [client_interaction_id]
      properties:
        client_interaction_id: {type: string, format: uuid-v7}
        values:
          description: >-
            `{}` for a button, `{"selected": [VALUE, ...]}` for a select, and values by field name for a form.
          type: object
          x-go-type: jsontext.Value
          x-checked-later: true
        seen_message_version:
          description: >-
            The version of the card that the person saw. Any version but the current one gets 412. So does a click
            without a version on an approval card whose text or definitions have changed.
          type: integer
          format: int64
          x-go-type-skip-optional-pointer: false
    InteractionRespond:
      description: The agent's final response to an interaction.
      type: object
      additionalProperties: false
      required: [state]
      properties:
        state: {type: string, enum: [acknowledged, failed, rejected], x-go-type: InteractionState}
        response: {$ref: '#/components/schemas/InteractionResponse', x-go-type-skip-optional-pointer: false}
    InteractionResponse:
      description: A hint for the person, within `message.max_content_bytes`.
      type: object
      additionalProperties: false
      properties:
        text: {type: string}
    Approval:
      description: An open card, with the components that the caller may operate.
      type: object
      required: [message, channel_id, component_ids]
      properties:
        message: {$ref: '#/components/schemas/Message'}
        channel_id: {type: string, format: uuid}
        component_ids: {type: array, items: {type: string, format: uuid}}
    Card:
      description: A card with its run and answers.
      type: object
      required: [message, channel_id]
      properties:
        message: {$ref: '#/components/schemas/Message'}
        channel_id: {type: string, format: uuid}
        run: {$ref: '#/components/schemas/Run', x-go-type-skip-optional-pointer: false}
        starter: {$ref: '#/components/schemas/PrincipalRef', x-go-type-skip-optional-pointer: false}
        answers:
          description: The click that used a single-use component, and the caller's newest click on each other one.
          type: array
          items: {$ref: '#/components/schemas/CardAnswer'}
    CardAnswer:
      description: A click without its values. Only those who may read the interaction get its `response`.
      type: object
      required: [component_id, person, state, created_at]
      properties:
        component_id: {type: string, format: uuid}
        person: {$ref: '#/components/schemas/PrincipalRef'}
        state: {$ref: '#/components/schemas/InteractionState'}
        state_reason: {type: string, description: Why the server could not deliver it.}
        response: {$ref: '#/components/schemas/InteractionResponse', x-go-type-skip-optional-pointer: false}
        created_at: {type: string, format: date-time}

    # Notices
    NotifierKind:
      description: One of Slack's incoming webhooks, or a signed Standard Webhook.
      type: string
      enum: [slack, webhook]
      x-enum-varnames: [NotifierSlack, NotifierWebhook]
    NotifierCreate:
      description: A new notifier.
      type: object
      additionalProperties: false
      required: [kind, url]
      properties:
        kind: {$ref: '#/components/schemas/NotifierKind'}
        url: {type: string, maxLength: 2048, description: Its host must be in `webhook.allowed_hosts`. It is never shown again.}
    Notifier:
      description: Where a channel's waiting cards and calls are announced.
      type: object
      required: [id, channel_id, kind, host, created_at]
      properties:
        id: {type: string, format: uuid}
        channel_id: {type: string, format: uuid}
        kind: {$ref: '#/components/schemas/NotifierKind'}
        host: {type: string}
        secret: {type: string, description: 'The signing secret of a webhook notifier. Shown once, when it is generated.'}
        last_failure: {type: string, description: 'How the last attempt failed, such as `refused 404`.'}
        failing_since: {type: string, format: date-time}
        disabled_at: {type: string, format: date-time, description: When the receiver answered 410. Nothing is sent after that.}
        created_at: {type: string, format: date-time}
    NotifierList:
      description: A page of Notifier items.
      type: object
      x-go-type: Page[Notifier]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Notifier'}}, next_cursor: {type: string}}
    NoticeType:
      description: Whether a card or call has started or stopped waiting.
      type: string
      enum: [approval.requested, approval.ended]
      x-enum-varnames: [NoticeRequested, NoticeEnded]
    Notice:
      description: What a webhook notifier is sent.
      type: object
      required: [type, timestamp, data]
      properties:
        type: {$ref: '#/components/schemas/NoticeType'}
        timestamp: {type: string, format: date-time}
        data: {$ref: '#/components/schemas/NoticeData'}
    NoticeData:
      description: A card or a call, without its text or arguments.
      type: object
      required: [id, kind, state, agent, channel_id, channel, expires_at, url]
      properties:
        id: {type: string, format: uuid}
        kind: {type: string, description: '`card` or `call`.'}
        state: {type: string, description: '`waiting`, or the state of a call, or for a card `answered`, `expired` or `withdrawn`.'}
        agent: {$ref: '#/components/schemas/PrincipalRef'}
        requester: {$ref: '#/components/schemas/PrincipalRef', x-go-type-skip-optional-pointer: false}
        tool: {type: string}
        channel_id: {type: string, format: uuid}
        channel: {type: string, description: 'The names of the space and the channel, such as `Support/General`.'}
        expires_at: {type: string, format: date-time}
        url: {type: string}

    # Calls
    CallState:
      description: The state of a tool call. Only `waiting` and `approved` can still change.
      type: string
      enum: [waiting, approved, allowed, denied, expired, withdrawn]
      x-enum-varnames: [CallWaiting, CallApproved, CallAllowed, CallDenied, CallExpired, CallWithdrawn]
    CallChoice:
      description: An answer to a call. `session` and `always` also cover later calls of its tool.
      type: string
      enum: [once, session, always, deny]
      x-enum-varnames: [CallOnce, CallSession, CallAlways, CallDeny]
    CallOutcome:
      description: The outcome of an allowed call. `unknown` means that a gateway forwarded it and has received no response.
      type: string
      enum: [succeeded, failed, unknown]
      x-enum-varnames: [CallSucceeded, CallFailed, CallUnknown]
    CallTokenCreate:
      description: A new call token.
      type: object
      additionalProperties: false
      required: [agent_id, channel_id, name]
      properties:
        agent_id: {type: string, format: uuid}
        channel_id: {type: string, format: uuid}
        name: {$ref: '#/components/schemas/Name'}
        expires_at: {type: string, format: date-time, description: By default `calls.token_ttl` from now.}
        autonomous: {type: boolean, description: The agent acts on its own behalf and not for a person. Only owners may issue such a token.}
    CallCreate:
      description: A tool call.
      type: object
      additionalProperties: false
      required: [tool]
      properties:
        tool: {type: string, minLength: 1, maxLength: 512, description: Such as `shop/refund`.}
        arguments: {type: object, x-go-type: jsontext.Value, x-checked-later: true}
        note: {type: string, maxLength: 2000, description: 'A note for approvers, shown as coming from the agent.'}
    CallNeed:
      description: A requirement that a waiting call has not met yet.
      type: object
      required: [rule, reason, text]
      properties:
        rule: {type: string}
        reason: {type: string}
        text: {type: string}
    CallDecision:
      description: Whether a call is `allowed`, `waiting` or `denied`.
      type: object
      required: [state, digest]
      properties:
        state: {$ref: '#/components/schemas/CallState'}
        digest: {type: string, description: 'The SHA-256 of the tool and the arguments, independent of key order and whitespace.'}
        id: {type: string, format: uuid, description: Present only for a stored call.}
        reason: {type: string}
        detail: {type: string, description: A human-readable cause of the denial.}
        pointer: {type: string, description: The argument that caused the denial.}
        comment: {type: string, description: What the person who denied it wrote.}
        needs: {type: array, items: {$ref: '#/components/schemas/CallNeed'}}
        unapprovable: {type: boolean, description: The people who may currently approve the call cannot meet its requirements.}
        url: {type: string}
        expires_at: {type: string, format: date-time}
        receipt: {type: string, description: A JWT that proves that this stored call was allowed.}
    CallAnswerCreate:
      description: A person's answer to the call with this digest.
      type: object
      additionalProperties: false
      required: [choice, digest]
      properties:
        choice: {$ref: '#/components/schemas/CallChoice'}
        digest: {type: string, maxLength: 64}
        comment: {type: string, maxLength: 2000, description: The agent can read it.}
    CallAnswer:
      description: An answer that was given.
      type: object
      required: [person_id, person, choice, created_at]
      properties:
        person_id: {type: string, format: uuid}
        person: {$ref: '#/components/schemas/PrincipalRef'}
        choice: {$ref: '#/components/schemas/CallChoice'}
        comment: {type: string}
        void: {type: boolean, description: 'The answer does not count, because the person no longer has the right to give it.'}
        created_at: {type: string, format: date-time}
    CallResult:
      description: The outcome of an allowed call.
      type: object
      additionalProperties: false
      required: [outcome]
      properties:
        outcome: {type: string, enum: [succeeded, failed], x-go-type: CallOutcome}
    Call:
      description: A tool call that waited, counts toward a total or is audited.
      type: object
      required: [id, state, tool, digest, agent_id, agent, channel_id, token_id, url, created_at]
      properties:
        id: {type: string, format: uuid}
        state: {$ref: '#/components/schemas/CallState'}
        tool: {type: string}
        description: {type: string, description: The tool's pinned description at the time.}
        digest: {type: string}
        arguments: {type: object, x-go-type: jsontext.Value, description: Absent after `calls.retention`.}
        effective_arguments: {type: object, x-go-type: jsontext.Value, description: 'The arguments with their defaults, if that differs.'}
        note: {type: string, description: The agent's note for approvers.}
        requester_id: {type: string, format: uuid, description: Absent if the agent acts on its own behalf.}
        requester: {$ref: '#/components/schemas/PrincipalRef', x-go-type-skip-optional-pointer: false}
        agent_id: {type: string, format: uuid}
        agent: {$ref: '#/components/schemas/PrincipalRef'}
        channel_id: {type: string, format: uuid}
        thread_id: {type: string, format: uuid}
        run_id: {type: string, format: uuid}
        token_id: {type: string, format: uuid}
        reason: {type: string}
        needs: {type: array, items: {$ref: '#/components/schemas/CallNeed'}}
        unapprovable: {type: boolean, description: The people who may currently approve the call cannot meet its requirements.}
        answers: {type: array, items: {$ref: '#/components/schemas/CallAnswer'}}
        choices: {type: array, items: {$ref: '#/components/schemas/CallChoice'}, description: The answers that the caller could give now or after a step-up.}
        outcome: {$ref: '#/components/schemas/CallOutcome'}
        url: {type: string}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time, description: 'When the wait, the approval or a person''s denial ends.'}
        ended_at: {type: string, format: date-time}
    CallList:
      description: A page of Call items.
      type: object
      x-go-type: Page[Call]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Call'}}, next_cursor: {type: string}}
    RememberedApproval:
      description: An answer that covers later calls of a tool by one agent, for one requester and in one channel.
      type: object
      required: [id, call_id, choice, tool, agent_id, channel_id, approver_id, created_at]
      properties:
        id: {type: string, format: uuid}
        call_id: {type: string, format: uuid}
        choice: {$ref: '#/components/schemas/CallChoice'}
        tool: {type: string}
        requester_id: {type: string, format: uuid}
        agent_id: {type: string, format: uuid}
        channel_id: {type: string, format: uuid}
        token_id: {type: string, format: uuid, description: The one token that a `session` covers.}
        approver_id: {type: string, format: uuid}
        expires_at: {type: string, format: date-time}
        created_at: {type: string, format: date-time}
    RememberedApprovalList:
      description: A page of RememberedApproval items.
      type: object
      x-go-type: Page[RememberedApproval]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/RememberedApproval'}}, next_cursor: {type: string}}
    CallPayload:
      description: The payload of the `call.*` events. It holds no argument.
      type: object
      required: [call_id, tool, digest, state, agent_id]
      properties:
        call_id: {type: string, format: uuid}
        tool: {type: string}
        digest: {type: string}
        state: {$ref: '#/components/schemas/CallState'}
        reason: {type: string}
        requester_id: {type: string, format: uuid}
        agent_id: {type: string, format: uuid}
        run_id: {type: string, format: uuid}

    # Runs
    RunState:
      description: The state of a run. The first three states are active.
      type: string
      enum: [queued, running, waiting_input, completed, failed, cancelled]
      x-enum-varnames: [RunQueued, RunRunning, RunWaitingInput, RunCompleted, RunFailed, RunCancelled]
    TriggerKind:
      description: What set an agent to work.
      type: string
      enum: [message, interaction]
      x-enum-varnames: [TriggerKindMessage, TriggerKindInteraction]
    Run:
      description: One piece of an agent's work in a thread.
      type: object
      required: [id, agent_id, thread_id, triggered_by, trigger_kind, state, created_at, version]
      properties:
        id: {type: string, format: uuid}
        agent_id: {type: string, format: uuid}
        thread_id: {type: string, format: uuid}
        triggered_by: {type: string, format: uuid, description: The person who started it.}
        trigger_kind: {$ref: '#/components/schemas/TriggerKind'}
        triggering_message_id: {type: string, format: uuid}
        triggering_interaction_id: {type: string, format: uuid}
        state: {$ref: '#/components/schemas/RunState'}
        state_reason: {type: string}
        waiting_on_message_id: {type: string, format: uuid}
        status_line: {type: string}
        summary: {type: string}
        cancel_requested_at: {type: string, format: date-time}
        created_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time}
        version: {type: integer, format: int64}
    RunCancel:
      description: An empty object.
      type: object
      additionalProperties: false
      x-go-type: struct{}
    RunStart:
      description: The invocation token of a delivery, and the billing mode and tool class that the agent will use.
      type: object
      additionalProperties: false
      required: [invocation_token, billing_mode_used]
      properties:
        invocation_token: {type: string, maxLength: 8192}
        billing_mode_used: {$ref: '#/components/schemas/BillingMode'}
        tool_class_used: {$ref: '#/components/schemas/ToolClass'}
    TokenRenewal:
      description: The invocation token to replace.
      type: object
      additionalProperties: false
      required: [invocation_token]
      properties:
        invocation_token: {type: string, maxLength: 8192}
    InvocationToken:
      description: A signed proof of a person's right to this run.
      type: object
      required: [invocation_token, expires_at]
      properties:
        invocation_token: {type: string}
        expires_at: {type: string, format: date-time}
    RunAwait:
      description: The question that a run waits on.
      type: object
      additionalProperties: false
      properties:
        message_id:
          description: By default the run's newest card since it last started or resumed.
          type: string
          format: uuid
        status_line: {type: string, format: plain-line, maxLength: 500}
    RunFinish:
      description: How a run ended.
      type: object
      additionalProperties: false
      required: [state]
      properties:
        state: {type: string, enum: [completed, failed, cancelled], x-go-type: RunState}
        reason: {type: string, format: plain-line, maxLength: 500}
        summary: {type: string, maxLength: 16384}
        requeue_followups:
          description: Opens a new run for the follow-ups that this one did not handle, unless it was asked to cancel.
          type: boolean
        served_message_ids:
          description: The follow-ups that `requeue_followups` leaves out.
          type: array
          items: {type: string, format: uuid}
    Heartbeat:
      description: A report that an agent is still running.
      type: object
      additionalProperties: false
      properties:
        run_ids: {type: array, items: {type: string, format: uuid}, maxItems: 1000}
        reported_tool_class: {$ref: '#/components/schemas/ToolClass'}
        project_readiness: {type: array, items: {$ref: '#/components/schemas/ProjectReadiness'}, maxItems: 1000}
        lease: {$ref: '#/components/schemas/AgentLease', x-go-type-skip-optional-pointer: false}
    AgentLease:
      description: >-
        Makes one process the only one that serves the agent. While another holds the lease, the heartbeat gets 409 with
        the reason `lease_held`. Taking it over ends the agent's started runs.
      type: object
      additionalProperties: false
      required: [process_id, seconds]
      properties:
        process_id: {type: string, format: uuid, description: Chosen at random when the process starts.}
        seconds: {type: integer, minimum: 0, maximum: 3600, description: How long the lease lasts from now. 0 gives it up.}
        keep_waiting_runs: {type: boolean, description: A takeover leaves the runs that wait for input.}
    ProjectReadiness:
      description: Whether a bound forum's workspace is ready. Forums that the agent does not operate are ignored.
      type: object
      additionalProperties: false
      required: [channel_id, ready]
      properties:
        channel_id: {type: string, format: uuid}
        ready: {type: boolean}

    # Events
    EventType:
      description: What happened. The last six types reach only the inbox of an agent.
      type: string
      enum: [message.created, message.updated, message.deleted, thread.created, run.state_changed, space.created,
        space.updated, space.archived, channel.created, channel.updated, channel.archived, channel.settings_changed,
        access.changed, call.waiting, call.answered, call.approved, call.allowed, call.denied, call.expired, call.withdrawn,
        agent.invocation, agent.followup, interaction.created, run.cancel_requested, run.input_closed,
        agent.config_changed]
      x-enum-varnames: [EventMessageCreated, EventMessageUpdated, EventMessageDeleted, EventThreadCreated,
        EventRunStateChanged, EventSpaceCreated, EventSpaceUpdated, EventSpaceArchived, EventChannelCreated,
        EventChannelUpdated, EventChannelArchived, EventChannelSettingsChanged, EventAccessChanged,
        EventCallWaiting, EventCallAnswered, EventCallApproved, EventCallAllowed, EventCallDenied, EventCallExpired, EventCallWithdrawn,
        EventAgentInvocation, EventAgentFollowup, EventInteractionCreated, EventRunCancelRequested,
        EventRunInputClosed, EventAgentConfigChanged]
    Event:
      description: A change, as the feed, the inbox and webhooks report it.
      type: object
      required: [id, seq, type, occurred_at, scope, resource, correlation_id, payload]
      properties:
        id: {type: string, format: uuid}
        seq: {type: integer, format: int64}
        type: {$ref: '#/components/schemas/EventType'}
        occurred_at: {type: string, format: date-time}
        scope: {$ref: '#/components/schemas/EventScope'}
        resource: {$ref: '#/components/schemas/EventResource'}
        actor: {$ref: '#/components/schemas/PrincipalRef', x-go-type-skip-optional-pointer: false}
        correlation_id: {type: string}
        payload:
          description: One of the payload schemas, each of which names its event types.
          type: object
          x-go-type: jsontext.Value
        invocation_token: {type: string, description: Only in the inbox and in webhooks.}
    EventScope:
      description: Where an event happened.
      type: object
      properties:
        space_id: {type: string, format: uuid}
        channel_id: {type: string, format: uuid}
        thread_id: {type: string, format: uuid}
    EventResource:
      description: What an event is about.
      type: object
      required: [kind, id]
      properties:
        kind: {type: string}
        id: {type: string, format: uuid}
        version: {type: integer, format: int64}
    EventPage:
      description: A page of the feed.
      type: object
      required: [items, next_after]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Event'}}
        next_after: {type: integer, format: int64, description: The `after` of the next call.}
    Inbox:
      description: Events for an agent. Each is delivered again after `agent.ack_timeout` unless it is acknowledged.
      type: object
      required: [items]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/Event'}}
    EventAck:
      description: The events that an agent has dealt with.
      type: object
      additionalProperties: false
      required: [event_ids]
      properties:
        event_ids: {type: array, items: {type: string, format: uuid}, maxItems: 1000}
    MessagePayload:
      description: The payload of `message.*`.
      type: object
      required: [message]
      properties:
        message: {$ref: '#/components/schemas/Message'}
    ThreadPayload:
      description: The payload of `thread.created`.
      type: object
      required: [thread]
      properties:
        thread: {$ref: '#/components/schemas/Thread'}
    RunPayload:
      description: The payload of `run.state_changed`.
      type: object
      required: [run]
      properties:
        run: {$ref: '#/components/schemas/Run'}
    SpacePayload:
      description: The payload of `space.*`.
      type: object
      required: [space]
      properties:
        space: {$ref: '#/components/schemas/Space'}
    ChannelPayload:
      description: The payload of `channel.created`, `channel.updated` and `channel.archived`.
      type: object
      required: [channel]
      properties:
        channel: {$ref: '#/components/schemas/Channel'}
    InteractionPayload:
      description: The payload of `interaction.created`.
      type: object
      required: [interaction]
      properties:
        interaction: {$ref: '#/components/schemas/Interaction'}
    InvocationPayload:
      description: The payload of `agent.invocation` and `agent.followup`.
      type: object
      required: [run_id, trigger_kind, triggered_by]
      properties:
        run_id: {type: string, format: uuid}
        trigger_kind: {$ref: '#/components/schemas/TriggerKind'}
        triggered_by: {$ref: '#/components/schemas/PrincipalRef'}
        message_id: {type: string, format: uuid}
        interaction_id: {type: string, format: uuid}
    SettingsPayload:
      description: The payload of `channel.settings_changed` and `agent.config_changed`.
      type: object
      required: [channel_id, settings_version]
      properties:
        channel_id: {type: string, format: uuid}
        settings_version: {type: integer, format: int64}
    AccessChangedPayload:
      description: The payload of `access.changed`.
      type: object
      required: [principal_id, cause, permission_version]
      properties:
        principal_id: {type: string, format: uuid}
        cause: {type: string}
        grant_id: {type: string, format: uuid}
        group_id: {type: string, format: uuid}
        permission_version: {type: integer, format: int64}
    RunNoticePayload:
      description: The payload of `run.cancel_requested` and `run.input_closed`.
      type: object
      required: [run_id, reason]
      properties:
        run_id: {type: string, format: uuid}
        reason: {type: string}
        message_id: {type: string, format: uuid}

    # Audit
    AuditDecision:
      description: How a request was decided.
      type: string
      enum: [allow, deny]
      x-enum-varnames: [DecisionAllow, DecisionDeny]
    AuditEntry:
      description: One decision in the audit log.
      type: object
      required: [seq, occurred_at, action, resource, decision, count, policy_ids, policy_digest, correlation_id,
        details]
      properties:
        seq: {type: integer, format: int64}
        occurred_at: {type: string, format: date-time}
        actor_id: {type: string, format: uuid}
        actor_handle: {type: string, description: The actor's handle as it is now.}
        action: {type: string}
        resource: {$ref: '#/components/schemas/AuditResource'}
        decision: {$ref: '#/components/schemas/AuditDecision'}
        deny_reason: {type: string}
        count: {type: integer, description: How many identical denials the entry stands for.}
        policy_ids: {type: array, items: {type: string}}
        policy_digest: {type: string}
        correlation_id: {type: string}
        details: {$ref: '#/components/schemas/AuditDetails'}
    AuditResource:
      description: What a decision was about.
      type: object
      required: [kind]
      properties:
        kind: {type: string}
        id: {type: string, format: uuid}
    AuditDetails:
      description: >-
        The details that an audit entry can record about a change. There is no field for message text, form values or secrets.
      type: object
      additionalProperties: false
      properties:
        reason: {type: string}
        stage: {type: string}
        op: {type: string}
        version: {type: integer, format: int64}
        ready_reset: {type: boolean, x-go-type-skip-optional-pointer: false}
        channel_id: {type: string, format: uuid}
        thread_id: {type: string, format: uuid}
        message_id: {type: string, format: uuid}
        run_id: {type: string, format: uuid}
        interaction_id: {type: string, format: uuid}
        agent_id: {type: string, format: uuid}
        user_id: {type: string, format: uuid}
        group_id: {type: string, format: uuid}
        grant_id: {type: string, format: uuid}
        token_id: {type: string, format: uuid}
        subject_id: {type: string, format: uuid}
        site_subject: {type: string}
        site_resource: {type: string}
        entities_written: {type: array, items: {type: string}}
        entities_deleted: {type: array, items: {type: string}}
        target_id: {type: string, format: uuid}
        level: {$ref: '#/components/schemas/Level'}
        capabilities: {type: array, items: {$ref: '#/components/schemas/Capability'}}
        expires_at: {type: string, format: date-time}
        component_type: {$ref: '#/components/schemas/ComponentType'}
        required_capability: {$ref: '#/components/schemas/Capability'}
        restricted_to: {$ref: '#/components/schemas/Restriction'}
        choice: {type: string}
        card_digest: {type: string, description: The SHA-256 of what an approval card showed.}
        tool: {type: string}
        call_digest: {type: string}
        notifier_id: {type: string, format: uuid}
        approver_ids: {type: array, items: {type: string, format: uuid}}
        call_id: {type: string, format: uuid}
        mode: {type: string}
        billing_mode: {$ref: '#/components/schemas/BillingMode'}
        tool_class: {$ref: '#/components/schemas/ToolClass'}
        read_only: {type: boolean, x-go-type-skip-optional-pointer: false}
        labels: {type: array, items: {type: string}}
        external_id: {type: string}
        managed_by: {type: string, format: uuid}
        scopes: {type: array, items: {$ref: '#/components/schemas/AppScope'}}
        applied_by: {type: string, description: 'The account and machine that applied rules, as USER@HOST.'}
    RuleSet:
      description: Rules that are in force, or were.
      type: object
      required: [digest, applied_at, files, builtin_files]
      properties:
        digest: {type: string}
        applied_at: {type: string, format: date-time, description: When they last came into force.}
        applied_by: {type: string, description: 'Who applied the folder, as USER@HOST.'}
        files: {type: object, additionalProperties: {type: string}, description: The applied folder by file name.}
        builtin_files:
          description: The built-in rules of that time, unless the folder is standalone.
          type: object
          additionalProperties: {type: string}
    AuditVerification:
      description: The result of checking the chain.
      type: object
      required: [ok, entries, head]
      properties:
        ok: {type: boolean}
        entries: {type: integer, format: int64}
        head: {type: string, description: The hash of the last entry. Keep it elsewhere to notice a shortened log.}
        first_bad_seq: {type: integer, format: int64}

    # Decision API
    EntityUID:
      description: The name of an entity. Its type is written as the schema does, such as `Shop::Order`.
      type: object
      additionalProperties: false
      required: [type, id]
      properties:
        type: {type: string, minLength: 1, maxLength: 200, format: plain-line}
        id: {type: string, minLength: 1, maxLength: 256}
    SiteEntity:
      description: An entity of one of the site's own types, as in `entities.json`.
      type: object
      additionalProperties: false
      required: [uid]
      properties:
        uid: {$ref: '#/components/schemas/EntityUID', x-go-name: UID}
        attrs: {type: object, x-go-type: jsontext.Value}
        parents: {type: array, items: {$ref: '#/components/schemas/EntityUID'}}
        tags: {type: object, x-go-type: jsontext.Value}
    SiteEntityList:
      description: A page of SiteEntity items.
      type: object
      x-go-type: Page[SiteEntity]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/SiteEntity'}}, next_cursor: {type: string}}
    EntityBatch:
      description: Entities to create or replace whole, and entities to delete. None may be named twice.
      type: object
      additionalProperties: false
      properties:
        write: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/SiteEntity'}}
        delete: {type: array, maxItems: 1000, items: {$ref: '#/components/schemas/EntityUID'}}
    Entity:
      description: >-
        A subject (`user`, `agent`, `app`) or a resource (`instance`, `space`, `channel`, `thread`, `message`, `run`,
        `component`).
      type: object
      required: [type]
      properties:
        type: {type: string}
        id: {type: string}
        properties: {type: object, x-go-type: jsontext.Value}
    Action:
      description: An action. Its properties may hold `agent_id` and `mentioned`.
      type: object
      required: [name]
      properties:
        name: {type: string}
        properties: {type: object, x-go-type: jsontext.Value}
    EvaluationRequest:
      description: An authorization request to decide.
      type: object
      required: [subject, action, resource]
      properties:
        subject: {$ref: '#/components/schemas/Entity', required: [id]}
        action: {$ref: '#/components/schemas/Action'}
        resource: {$ref: '#/components/schemas/Entity', required: [id]}
        context: {type: object, x-go-type: jsontext.Value}
    Evaluation:
      description: A decision.
      type: object
      required: [decision]
      properties:
        decision: {type: boolean}
        context: {$ref: '#/components/schemas/EvaluationContext', x-go-type-skip-optional-pointer: false}
    EvaluationContext:
      description: The reason for a decision.
      type: object
      properties:
        reason: {type: string}
        policy_ids: {type: array, items: {type: string}}
        step_up_required: {type: boolean, description: "Whether the denial's outcome is `step_up_required`, so that a step-up may help."}
        error: {$ref: '#/components/schemas/EvaluationError', x-go-type-skip-optional-pointer: false}
    EvaluationError:
      description: Why an item of a batch could not be decided.
      type: object
      required: [status, message]
      properties:
        status: {type: integer}
        message: {type: string}
    BatchRequest:
      description: >-
        Several requests. An item's members override the top-level ones. Without items, the top level is the only
        request.
      type: object
      properties:
        subject: {$ref: '#/components/schemas/Entity', x-go-type-skip-optional-pointer: false}
        action: {$ref: '#/components/schemas/Action', x-go-type-skip-optional-pointer: false}
        resource: {$ref: '#/components/schemas/Entity', x-go-type-skip-optional-pointer: false}
        context: {type: object, x-go-type: jsontext.Value}
        evaluations:
          description: Each has the shape of BatchItem. One that does not is denied with `context.error`.
          type: array
          items: {x-go-type: jsontext.Value}
          maxItems: 1000
        options: {$ref: '#/components/schemas/BatchOptions'}
    BatchItem:
      description: One request of a batch.
      type: object
      properties:
        subject: {$ref: '#/components/schemas/Entity', x-go-type-skip-optional-pointer: false}
        action: {$ref: '#/components/schemas/Action', x-go-type-skip-optional-pointer: false}
        resource: {$ref: '#/components/schemas/Entity', x-go-type-skip-optional-pointer: false}
        context: {type: object, x-go-type: jsontext.Value}
    BatchSemantic:
      description: When a batch stops.
      type: string
      enum: [execute_all, deny_on_first_deny, permit_on_first_permit]
      x-enum-varnames: [BatchExecuteAll, BatchDenyOnFirstDeny, BatchPermitOnFirstPermit]
    BatchOptions:
      description: How a batch is decided.
      type: object
      properties:
        evaluations_semantic: {$ref: '#/components/schemas/BatchSemantic'}
        reasons: {type: boolean, description: Give each item its reason.}
    BatchEvaluation:
      description: The decisions in order or, for a batch without items, the one decision.
      type: object
      properties:
        evaluations: {type: array, items: {$ref: '#/components/schemas/Evaluation'}}
        decision: {type: boolean, x-go-type-skip-optional-pointer: false}
        context: {$ref: '#/components/schemas/EvaluationContext', x-go-type-skip-optional-pointer: false}
    SearchRequest:
      description: A search request. For the entity being searched for, give only its type.
      type: object
      required: [subject, resource]
      properties:
        subject: {$ref: '#/components/schemas/Entity'}
        action: {$ref: '#/components/schemas/Action'}
        resource: {$ref: '#/components/schemas/Entity'}
        context: {type: object, x-go-type: jsontext.Value}
        page: {$ref: '#/components/schemas/PageRequest'}
    PageRequest:
      description: The page of a search to fetch.
      type: object
      properties:
        token: {type: string, maxLength: 1024}
        limit: {type: integer, minimum: 0}
    NextPage:
      description: The token for the next page of a search. It is empty on the last page.
      type: object
      required: [next_token]
      properties:
        next_token: {type: string}
    EntityResults:
      description: The subjects or resources that were found.
      type: object
      required: [results, page]
      properties:
        results: {type: array, items: {$ref: '#/components/schemas/Entity'}}
        page: {$ref: '#/components/schemas/NextPage'}
    ActionResults:
      description: The actions that were found.
      type: object
      required: [results, page]
      properties:
        results: {type: array, items: {$ref: '#/components/schemas/Action'}}
        page: {$ref: '#/components/schemas/NextPage'}
    AuthZENConfiguration:
      description: The endpoints of the decision API.
      type: object
      required: [policy_decision_point, access_evaluation_endpoint, access_evaluations_endpoint,
        search_subject_endpoint, search_resource_endpoint, search_action_endpoint]
      properties:
        policy_decision_point: {type: string}
        access_evaluation_endpoint: {type: string}
        access_evaluations_endpoint: {type: string}
        search_subject_endpoint: {type: string}
        search_resource_endpoint: {type: string}
        search_action_endpoint: {type: string}

    # Instance
    JWKS:
      description: The public keys that verify invocation tokens.
      type: object
      required: [keys]
      properties:
        keys: {type: array, items: {$ref: '#/components/schemas/JWK'}}
    JWK:
      description: An Ed25519 public key, as in RFC 8037.
      type: object
      required: [kty, crv, x, kid, alg, use]
      properties:
        kty: {type: string}
        crv: {type: string}
        x: {type: string}
        kid: {type: string}
        alg: {type: string}
        use: {type: string}
    RotationMode:
      description: Whether tokens of the old key stay valid until they expire, or become invalid immediately.
      type: string
      enum: [scheduled, emergency]
      x-enum-varnames: [RotationScheduled, RotationEmergency]
    KeyRotation:
      description: A request for a new signing key.
      type: object
      additionalProperties: false
      required: [mode, reason]
      properties:
        mode: {$ref: '#/components/schemas/RotationMode'}
        reason: {$ref: '#/components/schemas/Reason'}
    Health:
      description: The process is alive.
      type: object
      required: [status]
      properties:
        status: {type: string}
    Readiness:
      description: The node can serve, with these rules in force.
      type: object
      required: [status, policy_digest]
      properties:
        status: {type: string}
        policy_digest: {type: string}

    # Lists
    UserList:
      description: A page of User items.
      type: object
      x-go-type: Page[User]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/User'}}, next_cursor: {type: string}}
    OwnerList:
      description: A page of Owner items.
      type: object
      x-go-type: Page[Owner]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Owner'}}, next_cursor: {type: string}}
    TokenList:
      description: A page of Token items.
      type: object
      x-go-type: Page[Token]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Token'}}, next_cursor: {type: string}}
    GroupList:
      description: A page of Group items.
      type: object
      x-go-type: Page[Group]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Group'}}, next_cursor: {type: string}}
    MembershipList:
      description: A page of Membership items.
      type: object
      x-go-type: Page[Membership]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Membership'}}, next_cursor: {type: string}}
    AgentList:
      description: A page of Agent items.
      type: object
      x-go-type: Page[Agent]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Agent'}}, next_cursor: {type: string}}
    AppList:
      description: A page of App items.
      type: object
      x-go-type: Page[App]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/App'}}, next_cursor: {type: string}}
    GrantList:
      description: A page of Grant items.
      type: object
      x-go-type: Page[Grant]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Grant'}}, next_cursor: {type: string}}
    AccessList:
      description: A page of Access items.
      type: object
      x-go-type: Page[Access]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Access'}}, next_cursor: {type: string}}
    DirectoryEntryList:
      description: A page of DirectoryEntry items.
      type: object
      x-go-type: Page[DirectoryEntry]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/DirectoryEntry'}}, next_cursor: {type: string}}
    PlaceAccessList:
      description: A page of PlaceAccess items.
      type: object
      x-go-type: Page[PlaceAccess]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/PlaceAccess'}}, next_cursor: {type: string}}
    SpaceList:
      description: A page of Space items.
      type: object
      x-go-type: Page[Space]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Space'}}, next_cursor: {type: string}}
    ChannelList:
      description: A page of Channel items.
      type: object
      x-go-type: Page[Channel]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Channel'}}, next_cursor: {type: string}}
    ThreadList:
      description: A page of Thread items.
      type: object
      x-go-type: Page[Thread]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Thread'}}, next_cursor: {type: string}}
    MessageList:
      description: A page of Message items.
      type: object
      x-go-type: Page[Message]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Message'}}, next_cursor: {type: string}}
    ApprovalList:
      description: A page of Approval items.
      type: object
      x-go-type: Page[Approval]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Approval'}}, next_cursor: {type: string}}
    CardList:
      description: A page of Card items.
      type: object
      x-go-type: Page[Card]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Card'}}, next_cursor: {type: string}}
    RunList:
      description: A page of Run items.
      type: object
      x-go-type: Page[Run]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/Run'}}, next_cursor: {type: string}}
    AgentChannelConfigList:
      description: A page of AgentChannelConfig items.
      type: object
      x-go-type: Page[AgentChannelConfig]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/AgentChannelConfig'}}, next_cursor: {type: string}}
    AuditEntryList:
      description: A page of AuditEntry items.
      type: object
      x-go-type: Page[AuditEntry]
      required: [items]
      properties: {items: {type: array, items: {$ref: '#/components/schemas/AuditEntry'}}, next_cursor: {type: string}}

# The Todo application of the OpenID AuthZEN interop suite, as a site's own types and actions.
extends: builtin

# These rules lie over the built-in ones, and are read after them.
extends: builtin

# To loosen the built-in rules, name each one and say why:
#
# disable:
#   - id: agents-read-no-users
#     reason: Our agents look people up to hand work over.

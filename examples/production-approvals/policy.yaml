extends: builtin

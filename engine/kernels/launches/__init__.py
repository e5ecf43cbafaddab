"""How each kind of kernel is launched: a file for each shape of problem."""

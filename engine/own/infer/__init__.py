"""Works out what the user left open: the parameters' roles, the launch and the problem."""

"""Tables and networks with named variables and states."""

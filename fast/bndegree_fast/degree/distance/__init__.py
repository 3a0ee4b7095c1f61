"""Upper confidence bounds on the distance from the true distribution to one network."""

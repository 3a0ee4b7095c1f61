"""Three experiments, each of which gives the curves of one plot."""

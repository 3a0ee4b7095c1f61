"""Independence tests, the PC algorithm, equivalence classes and Bayesian model averaging."""

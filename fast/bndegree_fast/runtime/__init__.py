"""Infrastructure of long computations: budget, threads, progress and compilation."""

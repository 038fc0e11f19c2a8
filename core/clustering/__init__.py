"""Extensions of k-means: similarity measures, initialisation, and swap-based local search."""

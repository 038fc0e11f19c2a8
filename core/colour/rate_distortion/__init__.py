"""Rate-distortion optimisation: the assignment step of k-means, with encoded bits added to the cost."""

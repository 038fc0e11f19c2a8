"""The Streamlit host: navigation, the front end's component, and shared widgets."""

import os

# Each visitor already has a thread. For matrices this small, BLAS threads only add contention.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

"""Process-wide services of the server, and all use of Streamlit's internals."""

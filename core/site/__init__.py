"""The static site: a builder, and an adapter that runs the request handler under Pyodide in a Web Worker."""

"""The interactive chart: its layers, wire protocol and ES modules. It imports no host and no lesson."""

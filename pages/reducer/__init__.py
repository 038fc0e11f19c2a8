"""The parts of /reduce: uploads and conversions here, and its settings and widgets in tool/."""

"""The lesson and home pages of every host: their view models, request handler and ES modules."""

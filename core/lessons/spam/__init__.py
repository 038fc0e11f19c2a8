"""Spam classification."""

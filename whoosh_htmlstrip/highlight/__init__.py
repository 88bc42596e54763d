"""Showing why a document matched: snippets of its text, and marks in the page itself."""

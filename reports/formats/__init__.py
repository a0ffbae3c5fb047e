"""Renders a report's data as text, BBCode, HTML, Markdown or JSON."""

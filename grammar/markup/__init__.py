"""HTML, BBCode or pasted text in; a `Body` of plain lines out."""

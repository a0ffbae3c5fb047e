"""One module for each kind of forum software. To add one, write a module that exports a `Software`, and list it."""

from thread_reader.forums.adapters import invision, vbulletin, xenforo

# Where a page or an address fits several, the first is taken.
KNOWN_SOFTWARE = (
    vbulletin.SOFTWARE,
    invision.SOFTWARE,
    xenforo.SOFTWARE,
)

"""A page of a forum that has no adapter."""

NEW_FORUM = """<html><body><nav><a class="on">1</a><a>2</a></nav>
<section class="p" data-id="p-12"><b class="who">Queen Ada</b><time datetime="2025-01-06T12:00:00Z"></time>
<div class="text"><q>not mine</q><p>[Mil] Raise a unit</p></div>
<i class="ed">edited Jan 7, 2025 3:05 PM</i></section></body></html>"""

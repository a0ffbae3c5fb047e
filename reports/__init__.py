"""A judged round in; the summary, edit report, closer and notes out. Decides nothing."""

"""Shows and changes a GM's house rules, and notices when the players follow a rule that is not among them."""

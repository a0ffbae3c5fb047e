"""Turns a judged round into the summary, the edit report, the closer and the players' notes. Decides nothing."""

"""The handlers of Norbayne's actions, a module for each family."""

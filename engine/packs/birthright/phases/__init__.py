"""The steps that work on a whole domain, before its orders and after them."""

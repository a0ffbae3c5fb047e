"""Takes in what the GM saved or copied by hand."""
